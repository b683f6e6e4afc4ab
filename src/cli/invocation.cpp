#include "cli/invocation.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/path.h"
#include "cli/console.h"
#include "cli/revisions.h"
#include "dbt/catalog.h"
#include "platform/file_system.h"
#include "platform/native_path.h"
#include "workspace/checkout.h"
#include "workspace/disk.h"
#include "workspace/disk_tree.h"
#include "workspace/mount_tree.h"
#include "workspace/root.h"

namespace pipelint::cli {
namespace {

// A link to a file keeps its own name, wherever it points.
std::string locate(const std::string& path) {
  const platform::FileStatus own = platform::status_of(path, platform::Links::Keep);
  if (own.error) throw UserError(fmt::format("no such file or folder: {}", platform::to_native(path)));
  const bool keeps_name = own.type == platform::FileType::Link && !platform::is_folder(path);
  const std::string parent(paths::parent(path));
  const auto real = platform::real_path(!keeps_name ? path : parent.empty() ? "." : parent);
  if (!real) throw UserError(fmt::format("cannot open {}", platform::to_native(path)));
  return keeps_name ? paths::join(*real, paths::file_name(path)) : *real;
}

SourcePtr require_file(const std::string& path, std::string_view kind, const report::Folders& folders) {
  SourcePtr file = read_named_file(path, folders);
  if (!file) throw UserError(fmt::format("no such {} file: {}", kind, platform::to_native(path)));
  return file;
}

void open_revisions(const Arguments& arguments, Invocation& invocation) {
  const auto shared = std::make_shared<Checkout>(invocation.folders.root, arguments.tracked_only);
  Checkout& checkout = *shared;
  const Revisions revisions = choose_revisions(arguments, checkout.repository());
  Request& request = invocation.request;
  request.tree =
      revisions.head ? checkout.tree_at(revisions.head, revisions.base.value_or("")) : checkout.work_tree();
  invocation.is_checked_out =
      !revisions.head || revisions.head == git::find_object(checkout.repository(), "HEAD");
  std::optional<std::string> checked_side = revisions.head;
  if (!checked_side && (arguments.tracked_only || arguments.changes)) checked_side = "";
  if (revisions.compares) request.base = checkout.tree_at(revisions.base, checked_side);
  if (revisions.base_may_be_unmerged) {
    request.production = [shared, revisions, checked_side] {
      const auto commit = git::default_branch_base(shared->repository(), revisions.remote, revisions.head);
      return commit && commit != revisions.base ? shared->tree_at(commit, checked_side) : nullptr;
    };
  }
  for (const git::Range& range : revisions.incoming) {
    try {
      request.incoming.push_back(
          {checkout.tree_at(range.to, range.from), checkout.tree_at(range.from, range.to)});
    } catch (const UserError& error) {
      tell(fmt::format("what commit {:.12} brings counts as new: {}", range.to, error.what()));
    }
  }
  for (const std::string& folder : checkout.unseen_submodules())
    tell(fmt::format("the submodule {} has changed but is not checked out, so it is not compared", folder));
}

void open_trees(const Arguments& arguments, Invocation& invocation) {
  const std::string& root = invocation.folders.root;
  if (invocation.is_git) return open_revisions(arguments, invocation);
  if (arguments.base || arguments.changes || arguments.tracked_only) {
    const char* flag = arguments.base ? "--base" : arguments.changes ? "--changes" : "--tracked-only";
    throw UserError(
        fmt::format("{} needs a git repository, and {} is not in one", flag, platform::to_native(root)));
  }
  invocation.request.tree = std::make_shared<DiskTree>(root);
}

SourcePtr require_catalog(const std::string& path, const report::Folders& folders) {
  SourcePtr file = require_file(path, "catalog", folders);
  const std::string problem = dbt::parse_catalog(*file).problem;
  if (!problem.empty()) throw UserError(fmt::format("the catalog {} {}", platform::to_native(path), problem));
  return file;
}

void mount_consumers(const Arguments& arguments, Invocation& invocation) {
  std::vector<std::shared_ptr<const FileTree>> trees;
  for (const std::string& folder : arguments.consumers) {
    if (!platform::is_folder(folder))
      throw UserError(
          fmt::format("--consumer needs a folder, and {} is not one", platform::to_native(folder)));
    trees.push_back(std::make_shared<DiskTree>(invocation.folders.consumers.emplace_back(locate(folder))));
  }
  if (trees.empty()) return;
  Request& request = invocation.request;
  request.tree = std::make_shared<MountTree>(request.tree, trees);
  if (request.base) request.base = std::make_shared<MountTree>(request.base, trees);
  if (request.production) {
    request.production = [unmounted = request.production, trees]() -> std::shared_ptr<const FileTree> {
      const auto tree = unmounted();
      return tree ? std::make_shared<MountTree>(tree, trees) : nullptr;
    };
  }
  for (Incoming& incoming : request.incoming)
    incoming = {std::make_shared<MountTree>(incoming.tree, trees),
                std::make_shared<MountTree>(incoming.base, trees)};
}

}  // namespace

SourcePtr read_named_file(const std::string& path, const report::Folders& folders) {
  if (!platform::exists(path)) return nullptr;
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
  if (arguments.catalog) request.catalog = require_catalog(*arguments.catalog, invocation.folders);
  request.use_baseline = !arguments.write_baseline && !arguments.no_baseline;
  if (arguments.baseline && request.use_baseline)
    request.baseline = require_file(*arguments.baseline, "baseline", invocation.folders);
  open_trees(arguments, invocation);
  mount_consumers(arguments, invocation);
  return invocation;
}

}  // namespace pipelint::cli
