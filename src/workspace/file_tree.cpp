#include "workspace/file_tree.h"

#include <algorithm>

namespace pipelint {

const FolderEntry* Listing::find(std::string_view name) const {
  const auto before = [](const FolderEntry& entry, std::string_view wanted) { return entry.name < wanted; };
  const auto found = std::lower_bound(entries.begin(), entries.end(), name, before);
  return found != entries.end() && found->name == name ? &*found : nullptr;
}

ListingPtr make_listing(std::vector<FolderEntry> entries, std::string problem) {
  std::sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
  Hash hash = hash_text(problem);
  for (const FolderEntry& entry : entries) {
    hash = hash_combine(hash, hash_text(entry.name));
    hash = hash_combine(hash, static_cast<Hash>(entry.kind) * 2 + (entry.is_link ? 1 : 0));
  }
  return std::make_shared<Listing>(Listing{std::move(entries), std::move(problem), hash});
}

}  // namespace pipelint
