#include "workspace/overlay_tree.h"

namespace pipelint {

void OverlayTree::set(const std::string& path, std::string bytes) {
  files_[path] = decode_source(path, std::move(bytes));
}

SourcePtr OverlayTree::read(const std::string& path) const {
  if (const auto found = files_.find(path); found != files_.end()) return found->second;
  return below_ ? below_->read(path) : nullptr;
}

ListingPtr OverlayTree::list(const std::string& folder) const {
  ListingPtr below = below_ ? below_->list(folder) : make_listing({});
  const std::string prefix = folder.empty() ? "" : folder + "/";
  std::vector<FolderEntry> entries;
  for (auto file = files_.lower_bound(prefix); file != files_.end() && file->first.starts_with(prefix);
       ++file) {
    const size_t slash = file->first.find('/', prefix.size());
    std::string name = file->first.substr(prefix.size(), slash - prefix.size());
    if (below->find(name) != nullptr || (!entries.empty() && entries.back().name == name)) continue;
    entries.push_back({std::move(name), slash == std::string::npos ? EntryKind::File : EntryKind::Folder});
  }
  if (entries.empty()) return below;
  entries.insert(entries.end(), below->entries.begin(), below->entries.end());
  return make_listing(std::move(entries), below->problem);
}

}  // namespace pipelint
