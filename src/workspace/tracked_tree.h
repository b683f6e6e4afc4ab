// The file tree for --tracked-only.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "workspace/disk_tree.h"
#include "workspace/git_index.h"
#include "workspace/installed_packages.h"

namespace pipelint {

// The work must start over, on the same tree.
struct IndexOutdated {};

// The work tree less the files that git does not track, but with installed dbt packages. Names come from
// git's index, which is far quicker than reading each folder. At first it takes the index's word for folders
// and for the commonest files; if one that is read turns out to be gone, it throws IndexOutdated, and looks
// at each entry from then on.
class TrackedTree : public FileTree {
 public:
  TrackedTree(const std::string& root, const std::shared_ptr<const git::Index>& index)
      : disk_(root, index, DiskTree::Spelling::Any), index_(index), packages_(root, index) {}

  SourcePtr read(const std::string& path) const override;
  ListingPtr list(const std::string& folder) const override;
  bool tracks(const std::string& path) const override { return index_->tracks(path); }

 private:
  bool is_in_tracked_entry(std::string_view path) const;
  std::vector<FolderEntry> entries_in(const std::string& folder) const;

  DiskTree disk_;  // the index has the spelling that a checkout on Linux will have
  std::shared_ptr<const git::Index> index_;
  InstalledPackages packages_;
  mutable std::atomic<bool> trusts_index_ = true;
};

}  // namespace pipelint
