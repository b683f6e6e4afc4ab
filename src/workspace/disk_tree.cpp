#include "workspace/disk_tree.h"

#include "base/path.h"
#include "base/text.h"
#include "platform/file_system.h"
#include "workspace/disk.h"
#include "workspace/git_index.h"

namespace pipelint {
namespace {

using platform::FileType;

FileType own_type(const std::string& path) { return platform::status_of(path, platform::Links::Keep).type; }

bool leads_upward(const std::string& link, const std::string& folder) {
  return paths::is_within(platform::real_path(folder).value_or(""), platform::real_path(link).value_or(""));
}

}  // namespace

DiskTree::DiskTree(std::string root, std::shared_ptr<const git::Index> index, Spelling spelling)
    : root_(std::move(root)), index_(std::move(index)) {
  if (!index_) index_ = std::make_shared<git::Index>(git::Repository{root_, git::Repository::Kind::Other});
  if (spelling == Spelling::Any) return;
  exact_names_.emplace([this](std::string_view folder) { return platform::list_folder(absolute(folder)); },
                       [this](std::string_view path) { return platform::exists(absolute(path)); });
}

bool DiskTree::is_misspelt(std::string_view path) const {
  return exact_names_ && exact_names_->rule_out(path);
}

bool DiskTree::tracks(const std::string& path) const { return index_->tracks(path); }

std::string DiskTree::absolute(std::string_view path) const {
  std::string whole;
  whole.reserve(root_.size() + 1 + path.size());
  whole.append(root_).append(path.empty() || root_ == "/" ? "" : "/").append(path);
  return whole;
}

bool DiskTree::stays_inside(const std::string& path) const {
  if (paths::leaves_root(paths::join("", path)) || contains(path, std::string_view("\0", 1))) return false;
  std::string existing = absolute(path);
  while (!platform::exists(existing)) existing = std::string(paths::parent(existing));
  const auto real = platform::real_path(existing);
  return real && paths::is_within(*real, root_) &&
         !has_item(split(paths::relative(*real, root_), '/'), ".git");
}

bool DiskTree::folder_stays_inside(std::string_view folder) const {
  {
    const std::scoped_lock lock(mutex_);
    if (folders_inside_.contains(folder)) return true;
  }
  const bool is_plain =
      !folder.empty() && !paths::leaves_root(folder) && !paths::file_name(folder).starts_with('.') &&
      !contains(folder, std::string_view("\0", 1)) && own_type(absolute(folder)) == FileType::Folder;
  if (is_plain ? !folder_stays_inside(paths::parent(folder)) : !stays_inside(std::string(folder)))
    return false;
  const std::scoped_lock lock(mutex_);
  folders_inside_.emplace(folder);
  return true;
}

SourcePtr DiskTree::read(const std::string& path) const {
  if (paths::leaves_root(path)) return unreadable_source(path, "lies outside the workspace");
  if (is_misspelt(path)) return nullptr;
  const std::string location = absolute(path);
  const bool is_folder_inside = folder_stays_inside(paths::parent(path));
  if (is_folder_inside) {
    disk::Contents plain = disk::read_bytes(location, platform::Links::Keep);
    if (plain.bytes) return decode_source(path, std::move(*plain.bytes));
  }
  if (!is_folder_inside || (own_type(location) == FileType::Link && !stays_inside(path))) {
    return unreadable_source(path, "is a link that is broken or leaves the workspace");
  }
  if (SourcePtr file = disk::read_source(location, path)) return file;
  if (!platform::is_folder(location)) return nullptr;
  const ListingPtr listing = list(path);
  return listing->problem.empty() ? nullptr : unreadable_source(path, listing->problem);
}

FolderEntry DiskTree::describe(const std::string& folder, std::string name) const {
  const std::string path = paths::join(folder, name);
  FolderEntry entry{std::move(name), EntryKind::Unreachable};
  if (!folder_stays_inside(folder)) return entry;
  if (is_misspelt(path)) return {std::move(entry.name), EntryKind::Missing};
  const platform::FileStatus own = platform::status_of(absolute(path), platform::Links::Keep);
  if (platform::means_absent(own.error)) entry.kind = EntryKind::Missing;
  entry.is_link = own.type == FileType::Link;
  if (entry.is_link && !stays_inside(path)) return entry;
  const FileType type = entry.is_link ? platform::status_of(absolute(path)).type : own.type;
  if (type == FileType::File) entry.kind = EntryKind::File;
  if (type == FileType::Folder && !(entry.is_link && leads_upward(absolute(path), absolute(folder))))
    entry.kind = EntryKind::Folder;
  return entry;
}

ListingPtr DiskTree::list(const std::string& folder) const {
  if (!folder_stays_inside(folder)) return make_listing({}, "lies outside the workspace");
  if (is_misspelt(folder)) return make_listing({});
  platform::FolderContents contents = platform::list_folder(absolute(folder));
  if (contents.error) return make_listing({}, disk::problem_of(contents.error));
  std::vector<FolderEntry> entries;
  entries.reserve(contents.items.size());
  bool is_work_tree = false;
  for (auto& [name, type] : contents.items) {
    is_work_tree = is_work_tree || is_same_word(name, ".git");
    if (is_same_word(name, ".git")) continue;
    if (type != FileType::Unknown) {
      entries.push_back({std::move(name), type == FileType::File ? EntryKind::File : EntryKind::Folder});
    } else if (FolderEntry other = describe(folder, std::move(name)); other.kind != EntryKind::Missing) {
      entries.push_back(std::move(other));
    }
  }
  if (is_work_tree && !folder.empty() && git::share_repository(absolute(folder), root_)) entries.clear();
  for (const FolderEntry& entry : entries) {
    if (entry.kind != EntryKind::Folder || entry.is_link) continue;
    const std::scoped_lock lock(mutex_);
    folders_inside_.insert(folder.empty() ? entry.name : folder + "/" + entry.name);
  }
  return make_listing(std::move(entries));
}

}  // namespace pipelint
