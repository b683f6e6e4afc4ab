// The file tree of a folder on disk.
#pragma once

#include <mutex>
#include <optional>

#include "workspace/exact_names.h"
#include "workspace/file_tree.h"

namespace pipelint {

namespace git {
class Index;
}

// The files below a folder on disk. Links are followed only while they stay inside it, and git's
// own folder is not part of it, nor is another work tree of the same repository.
class DiskTree : public FileTree {
 public:
  // Where a file system ignores case: whether a path must still be spelt as the disk has it.
  enum class Spelling : uint8_t { Exact, Any };

  // `root` is absolute, with links resolved. `index` is its own, if the caller has that already.
  explicit DiskTree(std::string root, std::shared_ptr<const git::Index> index = nullptr,
                    Spelling spelling = Spelling::Exact);

  SourcePtr read(const std::string& path) const override;
  ListingPtr list(const std::string& folder) const override;
  bool tracks(const std::string& path) const override;

  // One entry of a folder; Missing if there is none.
  FolderEntry describe(const std::string& folder, std::string name) const;

  // Whether the path, or its nearest folder that exists, really lies inside.
  bool stays_inside(const std::string& path) const;

 private:
  std::string absolute(std::string_view path) const;
  bool folder_stays_inside(std::string_view folder) const;
  bool is_misspelt(std::string_view path) const;

  std::string root_;
  std::shared_ptr<const git::Index> index_;
  std::optional<ExactNames> exact_names_;
  mutable std::mutex mutex_;
  mutable StringSet folders_inside_;  // resolving links is most of the cost of reading a small file
};

}  // namespace pipelint
