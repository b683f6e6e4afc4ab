#pragma once

#include <optional>
#include <string>
#include <vector>

// Questions to the `git` program. None changes the work tree or the index. `root` is the work tree's
// top; a failure throws UserError.
namespace pipelint::git {

std::vector<std::string> command(const std::string& root, const std::vector<std::string>& arguments);

// The commit where `revision` and HEAD part. Nothing in a repository that has no commit yet.
std::optional<std::string> merge_base(const std::string& root, const std::string& revision);

// The paths in the index, sorted, each ended by a zero byte.
std::string tracked_paths(const std::string& root);

// Without ignored ones. A folder that holds nothing tracked is listed whole.
std::vector<std::string> untracked_paths(const std::string& root);

struct ChangedFile {
  std::string path;
  std::string blob;  // in the commit; empty when the file is not there
};

// The regular files that may differ between a commit and the work tree.
std::vector<ChangedFile> changed_files(const std::string& root, const std::string& commit);

bool has_staged_changes(const std::string& root);

}  // namespace pipelint::git
