#include "workspace/tracked_tree.h"

#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "workspace/git.h"

namespace pipelint {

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

std::vector<std::string_view> TrackedTree::names_in(const std::string& folder) const {
  const std::string prefix = folder.empty() ? "" : folder + "/";
  std::vector<std::string_view> names;
  auto at = std::lower_bound(paths_.begin(), paths_.end(), prefix);
  for (; at != paths_.end() && at->starts_with(prefix); ++at) {
    const std::string_view rest = at->substr(prefix.size());
    const std::string_view name = rest.substr(0, rest.find('/'));
    if (names.empty() || names.back() != name) names.push_back(name);
  }
  // In a conflict one name may be both a file and a folder.
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

SourcePtr TrackedTree::read(const std::string& path) const {
  const bool is_visible = is_in_tracked_entry(path) || paths::leaves_root(path) || !names_in(path).empty();
  return is_visible ? disk_.read(path) : nullptr;
}

ListingPtr TrackedTree::list(const std::string& folder) const {
  const std::vector<std::string_view> names = names_in(folder);
  if (!names.empty()) return disk_.list_only(folder, names);
  return is_in_tracked_entry(folder) || paths::leaves_root(folder) ? disk_.list(folder) : make_listing({});
}

}  // namespace pipelint
