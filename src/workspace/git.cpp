#include "workspace/git.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "workspace/process.h"

namespace pipelint::git {
namespace {

Process::Result attempt(const std::string& root, const std::vector<std::string>& arguments) {
  return Process(command(root, arguments)).finish();
}

std::string run(const std::string& root, const std::vector<std::string>& arguments) {
  Process::Result result = attempt(root, arguments);
  if (!result.succeeded) throw UserError(fmt::format("git {} failed: {}", arguments[0], trim(result.errors)));
  return std::move(result.output);
}

std::optional<std::string> find_commit(const std::string& root, const std::string& revision) {
  const auto result =
      attempt(root, {"rev-parse", "--quiet", "--verify", "--end-of-options", revision + "^{commit}"});
  if (!result.succeeded) return std::nullopt;
  return std::string(trim(result.output));
}

bool is_shallow(const std::string& root) {
  return trim(run(root, {"rev-parse", "--is-shallow-repository"})) == "true";
}

// The command that brings a revision which this clone lacks.
std::string fetch_command(const std::string& revision, bool shallow) {
  std::string fetch = shallow ? "git fetch --unshallow origin" : "git fetch origin";
  const std::string name = revision.substr(0, revision.find_first_of("~^@"));
  const bool is_hash = name.size() >= 7 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
  if (name.empty() || name == "HEAD" || is_hash) return fetch;
  if (name.starts_with("origin/")) return fmt::format("{} {}:refs/remotes/{}", fetch, name.substr(7), name);
  return fmt::format("{} {}:{}", fetch, name, name);
}

bool is_regular_file(std::string_view mode) { return mode.starts_with("100"); }

}  // namespace

std::vector<std::string> command(const std::string& root, const std::vector<std::string>& arguments) {
  std::vector<std::string> words{"git", "-C", root, "--no-optional-locks", "-c", "core.fsmonitor=false"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

std::optional<std::string> merge_base(const std::string& root, const std::string& revision) {
  if (!find_commit(root, "HEAD")) {
    run(root, {"rev-parse", "--git-dir"});  // fails, with the cause, if git refuses the repository
    return std::nullopt;
  }
  const auto commit = find_commit(root, revision);
  if (commit) {
    const auto result = attempt(root, {"merge-base", *commit, "HEAD"});
    if (result.succeeded) return std::string(trim(result.output));
  }
  if (is_shallow(root)) {
    throw UserError(fmt::format("this shallow clone lacks the history that joins `{}` and HEAD; run `{}`",
                                revision, fetch_command(commit ? "" : revision, true)));
  }
  if (commit) throw UserError(fmt::format("`{}` and HEAD have no commit in common", revision));
  throw UserError(fmt::format("unknown revision `{}`; check its spelling, or run `{}`", revision,
                              fetch_command(revision, false)));
}

std::string tracked_paths(const std::string& root) { return run(root, {"ls-files", "-z"}); }

std::vector<std::string> untracked_paths(const std::string& root) {
  const std::string output =
      run(root, {"ls-files", "-z", "--others", "--directory", "--exclude-standard", "--no-empty-directory"});
  std::vector<std::string> paths;
  for (std::string_view path : split(output, '\0')) {
    if (path.ends_with('/')) path.remove_suffix(1);
    if (!path.empty()) paths.emplace_back(path);
  }
  return paths;
}

std::vector<ChangedFile> changed_files(const std::string& root, const std::string& commit) {
  const std::string output = run(root, {"diff-index", "-z", "--raw", "--no-abbrev", "--no-renames",
                                        "--ignore-submodules", commit, "--"});
  const std::vector<std::string_view> fields = split(output, '\0');
  std::vector<ChangedFile> files;
  for (size_t at = 0; at + 1 < fields.size(); at += 2) {
    // ":old-mode new-mode old-blob new-blob status", then the path.
    const std::vector<std::string_view> words = split(fields[at].substr(1), ' ');
    if (is_regular_file(words.at(0)))
      files.push_back({std::string(fields[at + 1]), std::string(words.at(2))});
    if (words[0] == "000000") files.push_back({std::string(fields[at + 1]), ""});
  }
  return files;
}

bool has_staged_changes(const std::string& root) {
  return !attempt(root, {"diff-index", "--cached", "--quiet", "HEAD", "--"}).succeeded;
}

}  // namespace pipelint::git
