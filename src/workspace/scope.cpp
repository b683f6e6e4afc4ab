#include "workspace/scope.h"

#include <algorithm>

#include "base/path.h"

namespace pipelint {

bool Scope::covers(std::string_view path) const {
  if (is_everything()) return true;
  constexpr size_t kFewPaths = 8;
  if (paths.size() <= kFewPaths)
    return std::any_of(paths.begin(), paths.end(),
                       [&](const std::string& own) { return paths::is_within(path, own); });
  for (; !path.empty() && path != "/"; path = paths::parent(path)) {
    if (paths.contains(path)) return true;
  }
  return false;
}

bool Scope::leads_to(std::string_view path) const {
  if (path.empty() || paths.contains(path)) return true;
  const std::string prefix = std::string(path) + "/";
  const auto first = paths.lower_bound(prefix);
  return first != paths.end() && first->starts_with(prefix);
}

}  // namespace pipelint
