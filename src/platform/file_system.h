// Looks at files and folders, by absolute paths or paths from the current folder; see native_path.h.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "platform/stream.h"

namespace pipelint::platform {

// Whether a link that is the last name of a path is followed.
enum class Links : uint8_t { Follow, Keep };

enum class FileType : uint8_t { Unknown, File, Folder, Link, Other };

struct FileStatus {
  std::error_code error;  // if it is set, nothing else is
  FileType type = FileType::Unknown;
  uint64_t size = 0;
  uint64_t identity = 0;  // another, once the file has been replaced
  // In seconds since 1970. A program may set the first back; the second it cannot.
  int64_t modified = 0;
  int64_t changed = 0;
};

FileStatus status_of(const std::string& path, Links links = Links::Follow);
FileStatus status_of_this_program();

// A broken link exists too.
inline bool exists(const std::string& path) { return !status_of(path, Links::Keep).error; }
inline bool is_folder(const std::string& path) { return status_of(path).type == FileType::Folder; }

// Whether an error says only that nothing has that path.
inline bool means_absent(std::error_code error) {
  return error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory ||
         error == std::errc::filename_too_long;
}

// With every link resolved, and in the case that the disk has. Nothing when the path does not exist.
std::optional<std::string> real_path(const std::string& path);

// Where a link points, as it is written if the system tells. Empty for anything else.
std::string link_target(const std::string& path);

struct FolderContents {
  struct Item {
    std::string name;
    FileType type = FileType::Unknown;  // File or Folder, where the listing itself says so
  };

  std::error_code error;
  std::vector<Item> items;  // in no order, and without `.` and `..`
};

FolderContents list_folder(const std::string& path);

struct FileContents {
  std::error_code error;  // file_too_large past `most_bytes`
  FileType type = FileType::Unknown;
  std::string bytes;  // only of a File
};

// Neither of these waits for a pipe or a device.
FileContents read_file(const std::string& path, Links links, size_t most_bytes);
File open_to_read(const std::string& path);

}  // namespace pipelint::platform
