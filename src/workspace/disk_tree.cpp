#include "workspace/disk_tree.h"

#include <dirent.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "workspace/disk.h"

namespace pipelint {
namespace {

bool is_link(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && S_ISLNK(status.st_mode);
}

bool leads_upward(const std::string& link, const std::string& folder) {
  return paths::is_within(disk::real_path(folder).value_or(""), disk::real_path(link).value_or(""));
}

}  // namespace

std::string DiskTree::absolute(std::string_view path) const {
  std::string whole;
  whole.reserve(root_.size() + 1 + path.size());
  whole.append(root_).append(path.empty() || root_ == "/" ? "" : "/").append(path);
  return whole;
}

bool DiskTree::stays_inside(const std::string& path) const {
  if (paths::leaves_root(paths::join("", path)) || contains(path, std::string_view("\0", 1))) return false;
  std::string existing = absolute(path);
  while (!disk::exists(existing)) existing = std::string(paths::parent(existing));
  const auto real = disk::real_path(existing);
  return real && paths::is_within(*real, root_) &&
         !has_item(split(paths::relative(*real, root_), '/'), ".git");
}

bool DiskTree::folder_stays_inside(std::string_view folder) const {
  {
    const std::scoped_lock lock(mutex_);
    if (folders_inside_.contains(folder)) return true;
  }
  if (!stays_inside(std::string(folder))) return false;
  const std::scoped_lock lock(mutex_);
  folders_inside_.emplace(folder);
  return true;
}

SourcePtr DiskTree::read(const std::string& path) const {
  if (paths::leaves_root(path)) return unreadable_source(path, "lies outside the workspace");
  const std::string location = absolute(path);
  const bool is_folder_inside = folder_stays_inside(paths::parent(path));
  if (is_folder_inside) {
    disk::Contents plain = disk::read_bytes(location, disk::Links::Refuse);
    if (plain.bytes) return decode_source(path, std::move(*plain.bytes));
  }
  if (!is_folder_inside || (is_link(location) && !stays_inside(path))) {
    return unreadable_source(path, "is a link that is broken or leaves the workspace");
  }
  if (SourcePtr file = disk::read_source(location, path)) return file;
  if (!disk::is_folder(location)) return nullptr;
  const ListingPtr listing = list(path);
  return listing->problem.empty() ? nullptr : unreadable_source(path, listing->problem);
}

FolderEntry DiskTree::describe(const std::string& folder, std::string name) const {
  const std::string path = paths::join(folder, name);
  FolderEntry entry{std::move(name), EntryKind::Unreachable, is_link(absolute(path))};
  struct stat status{};
  if ((entry.is_link && !stays_inside(path)) || stat(absolute(path).c_str(), &status) != 0) return entry;
  if (S_ISREG(status.st_mode)) entry.kind = EntryKind::File;
  if (S_ISDIR(status.st_mode) && !(entry.is_link && leads_upward(absolute(path), absolute(folder))))
    entry.kind = EntryKind::Folder;
  return entry;
}

ListingPtr DiskTree::list(const std::string& folder) const {
  if (!folder_stays_inside(folder)) return make_listing({}, "lies outside the workspace");
  DIR* stream = opendir(absolute(folder).c_str());
  if (stream == nullptr) {
    return make_listing({}, disk::last_problem());
  }
  std::vector<FolderEntry> entries;
  while (const dirent* entry = readdir(stream)) {
    if (is_one_of(entry->d_name, {".", "..", ".git"})) continue;
    if (entry->d_type == DT_REG || entry->d_type == DT_DIR) {
      entries.push_back({entry->d_name, entry->d_type == DT_REG ? EntryKind::File : EntryKind::Folder});
    } else {
      entries.push_back(describe(folder, entry->d_name));
    }
  }
  closedir(stream);
  return finish_listing(folder, std::move(entries));
}

ListingPtr DiskTree::list_only(const std::string& folder, std::span<const std::string_view> names) const {
  if (!folder_stays_inside(folder)) return list(folder);
  std::vector<FolderEntry> entries;
  entries.reserve(names.size());
  std::string path = absolute(folder) + "/";
  const size_t start = path.size();
  for (const std::string_view name : names) {
    path.resize(start);
    struct stat status{};
    if (lstat(path.append(name).c_str(), &status) != 0) {
      if (std::string problem = disk::last_problem(); !problem.empty()) return make_listing({}, std::move(problem));
      continue;
    }
    if (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) {
      entries.push_back({std::string(name), S_ISREG(status.st_mode) ? EntryKind::File : EntryKind::Folder});
    } else {
      entries.push_back(describe(folder, std::string(name)));
    }
  }
  return finish_listing(folder, std::move(entries));
}

ListingPtr DiskTree::finish_listing(const std::string& folder, std::vector<FolderEntry> entries) const {
  for (const FolderEntry& entry : entries) {
    if (entry.kind != EntryKind::Folder || entry.is_link) continue;
    const std::scoped_lock lock(mutex_);
    folders_inside_.insert(folder.empty() ? entry.name : folder + "/" + entry.name);
  }
  return make_listing(std::move(entries));
}

}  // namespace pipelint
