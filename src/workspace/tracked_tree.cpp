#include "workspace/tracked_tree.h"

#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "workspace/git.h"

namespace pipelint {
namespace {

// Any other name may be a submodule, or a link to a folder.
EntryKind presumed_kind(std::string_view name) {
  const std::string_view extension = name.substr(std::min(name.rfind('.'), name.size()));
  return is_one_of(extension, {".sql", ".yml", ".csv", ".yaml", ".md"}) ? EntryKind::File
                                                                        : EntryKind::Missing;
}

}  // namespace

TrackedTree::TrackedTree(const std::string& root)
    : disk_(root), index_(git::tracked_paths(root)), paths_(split(index_, '\0')) {
  paths_.pop_back();
}

// All that lies in a submodule, or behind a link, counts.
bool TrackedTree::is_in_tracked_entry(std::string_view path) const {
  for (; !path.empty() && path != "/"; path = paths::parent(path)) {
    if (std::binary_search(paths_.begin(), paths_.end(), path)) return true;
  }
  return false;
}

// What is not known to be a file or a folder is Missing.
std::vector<FolderEntry> TrackedTree::entries_in(const std::string& folder) const {
  const std::string prefix = folder.empty() ? "" : folder + "/";
  std::vector<FolderEntry> entries;
  for (auto at = std::lower_bound(paths_.begin(), paths_.end(), prefix);
       at != paths_.end() && at->starts_with(prefix); ++at) {
    const std::string_view rest = at->substr(prefix.size());
    const std::string_view name = rest.substr(0, rest.find('/'));
    if (!entries.empty() && entries.back().name == name) continue;
    // In a conflict one name may be both a file and a folder.
    if (name != rest && std::binary_search(paths_.begin(), at, at->substr(0, prefix.size() + name.size())))
      continue;
    entries.push_back({std::string(name), name != rest ? EntryKind::Folder : presumed_kind(name)});
  }
  return entries;
}

SourcePtr TrackedTree::read(const std::string& path) const {
  if (!is_in_tracked_entry(path) && !paths::leaves_root(path) && entries_in(path).empty()) return nullptr;
  SourcePtr file = disk_.read(path);
  const bool was_presumed = !file && presumed_kind(path) == EntryKind::File &&
                            std::binary_search(paths_.begin(), paths_.end(), path);
  if (was_presumed && trusts_index_.exchange(false)) throw IndexOutdated();
  return file;
}

ListingPtr TrackedTree::list(const std::string& folder) const {
  std::vector<FolderEntry> entries = entries_in(folder);
  if (entries.empty())
    return is_in_tracked_entry(folder) || paths::leaves_root(folder) ? disk_.list(folder) : make_listing({});
  for (FolderEntry& entry : entries) {
    if (entry.kind == EntryKind::Missing || !trusts_index_)
      entry = disk_.describe(folder, std::move(entry.name));
  }
  std::erase_if(entries, [](const FolderEntry& entry) { return entry.kind == EntryKind::Missing; });
  return make_listing(std::move(entries));
}

}  // namespace pipelint
