#include "platform/file_writing.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#if defined(__linux__)
#include <sys/xattr.h>
#elif defined(__APPLE__)
#include <copyfile.h>
#endif

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <vector>

#include "platform/file_system.h"
#include "platform/posix/system.h"
#include "platform/signals.h"

namespace pipelint::platform {
namespace {

std::string folder_holding(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, std::max<size_t>(slash, 1));
}

// Root is mostly at work in a container, on someone's checkout, so what it makes goes to the folder's owner.
// Where that is not allowed, the file is still of use.
void give_to_folders_owner(int file, const std::string& path) {
  struct stat folder{};
  if (geteuid() != 0 || stat(folder_holding(path).c_str(), &folder) != 0) return;
  [[maybe_unused]] const int failed = fchown(file, folder.st_uid, folder.st_gid);
}

void make_folders(const std::string& folder) {
  if (exists(folder) || folder == folder_holding(folder)) return;
  make_folders(folder_holding(folder));
  if (mkdir(folder.c_str(), 0777) != 0) return;
  const File made(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (made) give_to_folders_owner(descriptor_of(made), folder);
}

// Access lists and security labels are among them. One that cannot be set is left to the folder's default.
void copy_extended_attributes([[maybe_unused]] const std::string& from, [[maybe_unused]] int file) {
#if defined(__APPLE__)
  if (const File old = open_to_read(from))
    fcopyfile(descriptor_of(old), file, nullptr, COPYFILE_ACL | COPYFILE_XATTR);
#elif defined(__linux__)
  const auto read_whole = [](const auto& ask) {
    std::string bytes(static_cast<size_t>(std::max<ssize_t>(ask(nullptr, 0), 0)), '\0');
    if (!bytes.empty())
      bytes.resize(static_cast<size_t>(std::max<ssize_t>(ask(bytes.data(), bytes.size()), 0)));
    return bytes;
  };
  const std::string names =
      read_whole([&](char* to, size_t size) { return listxattr(from.c_str(), to, size); });
  for (const char* name = names.c_str(); name < names.c_str() + names.size(); name += std::strlen(name) + 1) {
    const std::string value =
        read_whole([&](char* to, size_t size) { return getxattr(from.c_str(), name, to, size); });
    fsetxattr(file, name, value.data(), value.size(), 0);
  }
#endif
}

// Makes a new file like the one that it will replace.
std::error_code take_over(int file, const std::string& target) {
  struct stat old{};
  if (stat(target.c_str(), &old) != 0) {
    give_to_folders_owner(file, target);
    return {};
  }
  // write_file() has dealt with the files whose owner would be lost.
  [[maybe_unused]] const int failed = fchown(file, old.st_uid, old.st_gid);
  copy_extended_attributes(target, file);
  return fchmod(file, old.st_mode & 07777) == 0 ? std::error_code() : last_error();
}

std::error_code move_over(const std::string& temporary, const std::string& target) {
  if (rename(temporary.c_str(), target.c_str()) == 0) return {};
  const std::error_code error = last_error();
  remove_file(temporary);
  return error;
}

std::string temporary_beside(const std::string& target) {
  return target + "." + std::to_string(getpid()) + ".tmp";
}

#ifdef O_TMPFILE
// No call puts a file without a name in another's place, so for an instant it needs one. In git's folder, a
// name that a kill leaves behind is in nobody's way.
bool name_as(int file, const std::string& target) {
  const auto link_as = [source = "/proc/self/fd/" + std::to_string(file)](const std::string& name) {
    return linkat(AT_FDCWD, source.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  if (link_as(target)) return true;
  if (errno != EEXIST) return false;
  for (std::string folder = folder_holding(target); folder.size() > 1; folder = folder_holding(folder)) {
    if (!exists(folder + "/.git")) continue;
    const std::string hidden = temporary_beside(folder + "/.git/pipelint");
    if (link_as(hidden) && !move_over(hidden, target)) return true;
    break;
  }
  return link_as(temporary_beside(target)) && !move_over(temporary_beside(target), target);
}
#endif

std::error_code fill_like(const std::string& target, const File& file, const Fill& fill) {
  const std::error_code error = take_over(descriptor_of(file), target);
  return error ? error : fill(file);
}

std::error_code put_in_place(const std::string& target, const Fill& fill) {
#ifdef O_TMPFILE
  // A file that has no name while it is written vanishes with a process that is killed.
  const File unnamed(open(folder_holding(target).c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
  if (unnamed && exists("/proc/self/fd")) {
    if (const std::error_code error = fill_like(target, unnamed, fill)) return error;
    if (name_as(descriptor_of(unnamed), target)) return {};
  }
#endif
  const std::string temporary = temporary_beside(target);
  const File file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) return last_error();
  const std::error_code error = fill_like(target, file, fill);
  if (!error) return move_over(temporary, target);
  remove_file(temporary);
  return error;
}

bool is_own_group(gid_t group) {
  std::vector<gid_t> groups(static_cast<size_t>(std::max(getgroups(0, nullptr), 0)));
  groups.resize(static_cast<size_t>(std::max(getgroups(static_cast<int>(groups.size()), groups.data()), 0)));
  return group == getegid() || std::find(groups.begin(), groups.end(), group) != groups.end();
}

// Whether a new file can be all that this one is.
bool can_be_replaced(const struct stat& file) {
  const bool can_keep_owner = geteuid() == 0 || (file.st_uid == geteuid() && is_own_group(file.st_gid));
  return S_ISREG(file.st_mode) && file.st_nlink <= 1 && can_keep_owner;
}

std::error_code flush_to_disk(const Stream& file) {
  return fsync(descriptor_of(file)) == 0 ? std::error_code() : last_error();
}

std::error_code write_from(int whence, const File& file, std::string_view bytes) {
  return lseek(descriptor_of(file), 0, whence) < 0 ? last_error() : file.write(bytes);
}

// The file grows first, so that a full disk is met before any old byte is gone.
std::error_code overwrite(const std::string& path, std::string_view bytes, const struct stat& old) {
  const HeldSignals held;
  const File file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file) return last_error();
  const size_t kept = std::min(static_cast<size_t>(old.st_size), bytes.size());
  if (const std::error_code error = write_from(SEEK_END, file, bytes.substr(kept)))
    return ftruncate(descriptor_of(file), old.st_size) == 0 ? error : last_error();
  if (const std::error_code error = write_from(SEEK_SET, file, bytes.substr(0, kept))) return error;
  if (ftruncate(descriptor_of(file), static_cast<off_t>(bytes.size())) != 0) return last_error();
  return flush_to_disk(file);
}

}  // namespace

std::string obstacle_to_writing(const std::string& path) {
  const auto is_refused = [](const std::string& name) {
    return faccessat(AT_FDCWD, name.c_str(), W_OK, AT_EACCESS) != 0;
  };
  struct stat status{};
  if (stat(path.c_str(), &status) == 0) {
    if (is_refused(path)) return std::strerror(errno);
    if (!can_be_replaced(status)) return "";
  }
  std::string folder = folder_holding(real_path(path).value_or(path));
  while (!exists(folder) && folder != folder_holding(folder)) folder = folder_holding(folder);
  return is_refused(folder) ? last_error().message() + " in its folder" : "";
}

std::error_code write_file(const std::string& path, std::string_view bytes) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || can_be_replaced(status)) {
    return replace_file(path, [&](const Stream& file) {
      const std::error_code error = file.write(bytes);
      return error ? error : flush_to_disk(file);
    });
  }
  if (S_ISREG(status.st_mode)) return overwrite(path, bytes, status);
  const File device(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  return device ? device.write(bytes) : last_error();
}

std::error_code replace_file(const std::string& path, const Fill& fill) {
  const FileStatus status = status_of(path);
  if (!status.error && status.type != FileType::File) return make_error_code(std::errc::invalid_argument);
  const std::string target = real_path(path).value_or(path);
  make_folders(folder_holding(target));
  const HeldSignals held;
  return put_in_place(target, fill);
}

void remove_file(const std::string& path) { unlink(path.c_str()); }

}  // namespace pipelint::platform
