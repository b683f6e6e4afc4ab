#include "platform/file_system.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include <array>
#include <climits>
#include <cstdlib>
#include <memory>
#include <string_view>

#include "platform/posix/system.h"

namespace pipelint::platform {
namespace {

constexpr int kReadFlags = O_RDONLY | O_NONBLOCK | O_CLOEXEC;

FileType type_of(const struct stat& status) {
  if (S_ISREG(status.st_mode)) return FileType::File;
  if (S_ISDIR(status.st_mode)) return FileType::Folder;
  return S_ISLNK(status.st_mode) ? FileType::Link : FileType::Other;
}

FileType type_of(const dirent& entry) {
  if (entry.d_type == DT_REG) return FileType::File;
  return entry.d_type == DT_DIR ? FileType::Folder : FileType::Unknown;
}

struct CloseFolder {
  void operator()(DIR* folder) const { closedir(folder); }
};

}  // namespace

FileStatus status_of(const std::string& path, Links links) {
  struct stat status{};
  if ((links == Links::Follow ? stat(path.c_str(), &status) : lstat(path.c_str(), &status)) != 0)
    return {last_error()};
  return {.type = type_of(status),
          .size = static_cast<uint64_t>(status.st_size),
          .identity = status.st_ino,
          .modified = status.st_mtime,
          .changed = status.st_ctime};
}

FileStatus status_of_this_program() {
#ifdef __APPLE__
  uint32_t size = 0;
  _NSGetExecutablePath(nullptr, &size);
  std::vector<char> path(size + 1);
  _NSGetExecutablePath(path.data(), &size);
  return status_of(path.data());
#else
  return status_of("/proc/self/exe");
#endif
}

std::optional<std::string> real_path(const std::string& path) {
  std::array<char, PATH_MAX> buffer{};
  if (realpath(path.c_str(), buffer.data()) == nullptr) return std::nullopt;
  return buffer.data();
}

std::string link_target(const std::string& path) {
  std::array<char, PATH_MAX> buffer{};
  const ssize_t size = readlink(path.c_str(), buffer.data(), buffer.size());
  return {buffer.data(), size > 0 ? static_cast<size_t>(size) : 0};
}

FolderContents list_folder(const std::string& path) {
  const std::unique_ptr<DIR, CloseFolder> folder(opendir(path.c_str()));
  if (!folder) return {last_error()};
  FolderContents contents;
  while (const dirent* entry = readdir(folder.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") contents.items.push_back({std::string(name), type_of(*entry)});
  }
  return contents;
}

FileContents read_file(const std::string& path, Links links, size_t most_bytes) {
  const File file(open(path.c_str(), kReadFlags | (links == Links::Keep ? O_NOFOLLOW : 0)));
  struct stat status{};
  if (!file || fstat(descriptor_of(file), &status) != 0) return {last_error()};
  if (!S_ISREG(status.st_mode)) return {.type = type_of(status)};
  if (static_cast<size_t>(status.st_size) > most_bytes) return {make_error_code(std::errc::file_too_large)};
  std::string bytes(static_cast<size_t>(status.st_size), '\0');
  size_t filled = 0;
  while (filled < bytes.size()) {
    const ssize_t count = read(descriptor_of(file), bytes.data() + filled, bytes.size() - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return {last_error()};
    if (count > 0) filled += static_cast<size_t>(count);
  }
  bytes.resize(filled);
  return {.type = FileType::File, .bytes = std::move(bytes)};
}

File open_to_read(const std::string& path) { return File(open(path.c_str(), kReadFlags)); }

}  // namespace pipelint::platform
