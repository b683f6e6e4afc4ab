#include "workspace/git_tree.h"

#include <map>
#include <mutex>

#include "base/error.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/text.h"
#include "workspace/disk.h"
#include "workspace/git.h"
#include "workspace/overlay_tree.h"
#include "workspace/process.h"

namespace pipelint {
namespace {

// Another tree with some paths taken out and some files read from git's objects.
class GitTree : public FileTree {
 public:
  GitTree(std::string root, std::shared_ptr<const FileTree> below)
      : root_(std::move(root)), below_(std::move(below)) {}

  void hide(std::string path) {
    holds_hidden_.emplace(paths::parent(path));
    hidden_.insert(std::move(path));
  }

  void restore(const std::string& path, std::string blob) {
    blobs_[path] = std::move(blob);
    EntryKind kind = EntryKind::File;
    for (std::string_view rest = path; !rest.empty(); rest = paths::parent(rest), kind = EntryKind::Folder) {
      restored_[std::string(paths::parent(rest))][std::string(paths::file_name(rest))] = kind;
    }
  }

  SourcePtr read(const std::string& path) const override {
    if (const auto blob = blobs_.find(path); blob != blobs_.end()) return read_blob(path, blob->second);
    return is_hidden(path) ? nullptr : below_->read(path);
  }

  ListingPtr list(const std::string& folder) const override {
    ListingPtr below = is_hidden(folder) ? make_listing({}) : below_->list(folder);
    const auto restored = restored_.find(folder);
    if (restored == restored_.end() && !holds_hidden_.contains(folder)) return below;
    const std::string prefix = folder.empty() ? "" : folder + "/";
    std::vector<FolderEntry> entries;
    for (const FolderEntry& entry : below->entries) {
      const bool replaced = restored != restored_.end() && restored->second.contains(entry.name);
      if (!replaced && !hidden_.contains(prefix + entry.name)) entries.push_back(entry);
    }
    if (restored != restored_.end()) {
      for (const auto& [name, kind] : restored->second) entries.push_back({name, kind});
    }
    return make_listing(std::move(entries), below->problem);
  }

 private:
  bool is_hidden(std::string_view path) const {
    for (; !path.empty() && path != "/"; path = paths::parent(path)) {
      if (hidden_.contains(path)) return true;
    }
    return false;
  }

  SourcePtr read_blob(const std::string& path, const std::string& blob) const {
    const std::scoped_lock lock(mutex_);
    if (!objects_) objects_ = std::make_unique<Process>(git::command(root_, {"cat-file", "--batch"}));
    objects_->send(blob + "\n");
    const std::string header = objects_->receive_line();
    const std::vector<std::string_view> words = split(trim(header), ' ');  // "id blob size"
    if (words.size() != 3)
      throw UserError("git lacks the base revision of " + path + "; run `git fetch --refetch`");
    const size_t size = std::stoull(std::string(words[2]));
    std::string bytes = objects_->receive(size);
    objects_->receive_line();
    if (size > limits::kFileBytes) return unreadable_source(path, disk::too_large_problem());
    return decode_source(path, std::move(bytes));
  }

  std::string root_;
  std::shared_ptr<const FileTree> below_;
  StringSet hidden_;
  StringSet holds_hidden_;  // their folders
  StringMap<std::string> blobs_;
  StringMap<std::map<std::string, EntryKind>> restored_;  // by folder

  mutable std::mutex mutex_;
  mutable std::unique_ptr<Process> objects_;
};

}  // namespace

std::shared_ptr<const FileTree> base_tree(const std::string& root, const std::string& revision,
                                          std::shared_ptr<const FileTree> work_tree) {
  std::optional<std::string> commit;
  std::vector<git::ChangedFile> changed;
  std::vector<std::string> untracked;
  side_by_side(
      [&] {
        commit = git::merge_base(root, revision);
        if (commit) changed = git::changed_files(root, *commit);
      },
      [&] { untracked = git::untracked_paths(root); });
  if (!commit) return std::make_shared<OverlayTree>();
  auto tree = std::make_shared<GitTree>(root, std::move(work_tree));
  for (std::string& path : untracked) tree->hide(std::move(path));
  for (git::ChangedFile& file : changed) {
    if (file.blob.empty()) {
      tree->hide(std::move(file.path));
    } else {
      tree->restore(file.path, std::move(file.blob));
    }
  }
  return tree;
}

}  // namespace pipelint
