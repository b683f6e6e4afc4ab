#include "workspace/exact_names.h"

#include <algorithm>

#include "base/text.h"

namespace pipelint {

// Asked of the disk, not of the system: Linux mounts such file systems too, as Docker Desktop and WSL do.
bool ExactNames::ignores_case() const {
  const auto items = list_("").items;
  for (const auto& item : items) {
    const std::string other = item.name == to_lower(item.name) ? to_upper(item.name) : to_lower(item.name);
    if (other == item.name) continue;
    return exists_(other) &&
           std::ranges::none_of(items, [&](const auto& each) { return each.name == other; });
  }
  return true;  // no name tells, and checking is never wrong
}

bool ExactNames::lacks(std::string_view folder, std::string_view name) const {
  bool was_listed = false;
  {
    const std::scoped_lock lock(mutex_);
    const auto known = names_.find(folder);
    was_listed = known != names_.end();
    if (was_listed && known->second.contains(name)) return false;
  }
  // It may have been made since. Most look-ups that fail would fail in any spelling, and end here.
  if (was_listed && !exists_(std::string(folder).append(folder.empty() ? "" : "/").append(name))) return true;
  platform::FolderContents contents = list_(folder);
  if (contents.error) return false;  // whoever reads there learns why
  StringSet names;
  for (auto& item : contents.items) names.insert(std::move(item.name));
  const bool is_lacking = !names.contains(name);
  const std::scoped_lock lock(mutex_);
  names_.insert_or_assign(std::string(folder), std::move(names));
  return is_lacking;
}

bool ExactNames::rule_out(std::string_view path) const {
  std::call_once(probed_, [&] { ignores_case_ = ignores_case(); });
  if (!ignores_case_) return false;
  for (size_t start = 0; start < path.size();) {
    const size_t end = std::min(path.find('/', start), path.size());
    const std::string_view name = path.substr(start, end - start);
    if (is_one_of(name, {"", ".", ".."})) return false;
    if (lacks(path.substr(0, start == 0 ? 0 : start - 1), name)) return true;
    start = end + 1;
  }
  return false;
}

}  // namespace pipelint
