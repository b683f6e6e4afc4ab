#include "base/path.h"

#include "base/text.h"

namespace pipelint::paths {
namespace {

// Names between single slashes, none of which starts with a dot.
bool is_plain(std::string_view path) {
  char previous = '/';
  for (const char c : path) {
    if (previous == '/' && (c == '/' || c == '.')) return false;
    previous = c;
  }
  return previous != '/';
}

}  // namespace

std::string_view parent(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return {};
  return path.substr(0, std::max<size_t>(slash, 1));
}

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view stem(std::string_view path) {
  const std::string_view name = file_name(path);
  const size_t dot = name.rfind('.');
  return dot == 0 ? name : name.substr(0, dot);
}

bool has_extension(std::string_view path, std::string_view extension) {
  return path.size() >= extension.size() &&
         equals_ignoring_case(path.substr(path.size() - extension.size()), extension);
}

std::string join(std::string_view folder, std::string_view path) {
  if (is_plain(path) && folder.empty()) return std::string(path);
  if (is_plain(path) && is_plain(folder.substr(folder.starts_with('/') ? 1 : 0)))
    return std::string(folder).append("/").append(path);
  if (path.starts_with('/')) folder = "/";
  const bool absolute = folder.starts_with('/');
  std::vector<std::string> names;
  for (const std::string_view half : {folder, path}) {
    for (const std::string_view name : split(half, '/')) {
      if (name.empty() || name == ".") continue;
      if (name == ".." && !names.empty() && names.back() != "..") {
        names.pop_back();
      } else if (name != ".." || !absolute) {
        names.emplace_back(name);
      }
    }
  }
  return (absolute ? "/" : "") + pipelint::join(names, "/");
}

bool leaves_root(std::string_view path) {
  return path.starts_with('/') || path == ".." || path.starts_with("../");
}

bool is_within(std::string_view path, std::string_view folder) {
  if (folder.empty()) return !leaves_root(path);
  return path.starts_with(folder) &&
         (path.size() == folder.size() || path[folder.size()] == '/' || folder == "/");
}

std::string relative(std::string_view path, std::string_view folder) {
  std::string way;
  while (!folder.empty() && folder != "/" && !is_within(path, folder)) {
    folder = parent(folder);
    way += "../";
  }
  path.remove_prefix(std::min(folder.size(), path.size()));
  if (!folder.empty() && path.starts_with('/')) path.remove_prefix(1);
  if (path.empty() && !way.empty()) way.pop_back();
  return way.append(path);
}

}  // namespace pipelint::paths
