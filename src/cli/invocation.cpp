#include "cli/invocation.h"

#include <fmt/core.h>

#include <cstdlib>

#include "base/error.h"
#include "base/path.h"
#include "cli/console.h"
#include "workspace/disk.h"
#include "workspace/disk_tree.h"
#include "workspace/git.h"
#include "workspace/git_tree.h"
#include "workspace/mount_tree.h"
#include "workspace/root.h"
#include "workspace/tracked_tree.h"

namespace pipelint::cli {
namespace {

// A link to a file keeps its own name, wherever it points.
std::string locate(const std::string& path) {
  if (!disk::exists(path)) throw UserError(fmt::format("no such file or folder: {}", path));
  const bool is_folder = disk::is_folder(path);
  const std::string parent(paths::parent(path));
  const auto folder = disk::real_path(is_folder ? path : parent.empty() ? "." : parent);
  if (!folder) throw UserError(fmt::format("cannot open {}", path));
  return is_folder ? *folder : paths::join(*folder, paths::file_name(path));
}

SourcePtr require_file(const std::string& path, std::string_view kind, const report::Folders& folders) {
  SourcePtr file = read_named_file(path, folders);
  if (!file) throw UserError(fmt::format("no such {} file: {}", kind, path));
  return file;
}

// pre-commit sets the first variable for --from-ref and before a push; git sets the second in a hook.
std::optional<std::string> base_for_hook(const std::string& root) {
  if (const char* from_ref = std::getenv("PRE_COMMIT_FROM_REF"); from_ref != nullptr && *from_ref != '\0')
    return from_ref;
  if (std::getenv("GIT_INDEX_FILE") != nullptr || git::has_staged_changes(root)) return "HEAD";
  tell("nothing is staged, so every finding is reported");
  return std::nullopt;
}

void open_trees(const Arguments& arguments, Invocation& invocation) {
  const std::string& root = invocation.folders.root;
  Request& request = invocation.request;
  if (!invocation.is_git && (arguments.base || arguments.changes || arguments.tracked_only)) {
    const char* flag = arguments.base ? "--base" : arguments.changes ? "--changes" : "--tracked-only";
    throw UserError(fmt::format("{} needs a git repository, and {} is not in one", flag, root));
  }
  request.tree = std::make_shared<DiskTree>(root);
  if (arguments.tracked_only) request.tree = std::make_shared<TrackedTree>(root);
  if (const auto base = arguments.changes ? base_for_hook(root) : arguments.base)
    request.base = base_tree(root, *base, request.tree);
}

void mount_consumers(const Arguments& arguments, Invocation& invocation) {
  std::vector<std::shared_ptr<const FileTree>> trees;
  for (const std::string& folder : arguments.consumers) {
    if (!disk::is_folder(folder))
      throw UserError(fmt::format("--consumer needs a folder, and {} is not one", folder));
    trees.push_back(std::make_shared<DiskTree>(invocation.folders.consumers.emplace_back(locate(folder))));
  }
  if (trees.empty()) return;
  Request& request = invocation.request;
  request.tree = std::make_shared<MountTree>(request.tree, trees);
  if (request.base) request.base = std::make_shared<MountTree>(request.base, trees);
}

}  // namespace

SourcePtr read_named_file(const std::string& path, const report::Folders& folders) {
  if (!disk::exists(path)) return nullptr;
  return disk::read_source(path, paths::relative(locate(path), folders.root));
}

Invocation prepare(const Arguments& arguments) {
  const std::string current = disk::current_folder();
  std::vector<std::string> wanted;
  wanted.reserve(arguments.paths.size());
  for (const std::string& path : arguments.paths) wanted.push_back(locate(path));
  if (wanted.empty()) wanted.push_back(current);
  const WorkspaceRoot root = find_workspace_root(wanted);

  Invocation invocation{{}, {root.path, current}, root.is_git};
  Request& request = invocation.request;
  request.scope.paths.clear();
  for (const std::string& path : wanted) request.scope.paths.insert(paths::relative(path, root.path));
  request.select = arguments.select;
  request.ignore = arguments.ignore;
  if (request.select && request.select->empty()) throw UserError("--select needs a rule or a family");
  if (arguments.config) request.config = require_file(*arguments.config, "settings", invocation.folders);
  request.use_baseline = !arguments.write_baseline;
  if (arguments.baseline && request.use_baseline)
    request.baseline = require_file(*arguments.baseline, "baseline", invocation.folders);
  open_trees(arguments, invocation);
  mount_consumers(arguments, invocation);
  return invocation;
}

}  // namespace pipelint::cli
