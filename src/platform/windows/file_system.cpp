#include "platform/file_system.h"

#include <algorithm>

#include "platform/native_path.h"
#include "platform/windows/system.h"

namespace pipelint::platform {
namespace {

// Symbolic links and junctions. Other reparse points, such as OneDrive's, are the files that they seem.
bool is_link(DWORD attributes, DWORD tag) {
  return (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && IsReparseTagNameSurrogate(tag);
}

FileType type_of(DWORD attributes) {
  return (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileType::Folder : FileType::File;
}

bool is_link(const File& file, DWORD attributes) {
  FILE_ATTRIBUTE_TAG_INFO tag{};
  return (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
         GetFileInformationByHandleEx(handle_of(file), FileAttributeTagInfo, &tag, sizeof tag) != 0 &&
         is_link(attributes, tag.ReparseTag);
}

// Windows counts tenths of a microsecond since 1601.
int64_t seconds_since_1970(LARGE_INTEGER time) { return time.QuadPart / 10'000'000 - 11'644'473'600; }

uint64_t joined(DWORD high, DWORD low) { return uint64_t{high} << 32 | low; }

FileStatus status_of_open(const File& file, Links links) {
  if (!file) return {last_error()};
  if (GetFileType(handle_of(file)) != FILE_TYPE_DISK) return {.type = FileType::Other};
  BY_HANDLE_FILE_INFORMATION about{};
  FILE_BASIC_INFO times{};
  if (GetFileInformationByHandle(handle_of(file), &about) == 0 ||
      GetFileInformationByHandleEx(handle_of(file), FileBasicInfo, &times, sizeof times) == 0)
    return {last_error()};
  const DWORD attributes = about.dwFileAttributes;
  return {
      .type = links == Links::Keep && is_link(file, attributes) ? FileType::Link : type_of(attributes),
      .size = joined(about.nFileSizeHigh, about.nFileSizeLow),
      .identity = joined(about.nFileIndexHigh, about.nFileIndexLow),
      .modified = seconds_since_1970(times.LastWriteTime),
      // FAT keeps no time of change.
      .changed = seconds_since_1970(times.ChangeTime.QuadPart != 0 ? times.ChangeTime : times.LastWriteTime)};
}

FolderContents list_drives() {
  FolderContents contents;
  const DWORD drives = GetLogicalDrives();
  for (char letter = 'A'; letter <= 'Z'; ++letter) {
    if ((drives >> (letter - 'A') & 1) != 0) contents.items.push_back({{letter, ':'}, FileType::Folder});
  }
  return contents;
}

}  // namespace

FileStatus status_of(const std::string& path, Links links) {
  if (path == "/") return {.type = FileType::Folder};
  const DWORD flags = links == Links::Keep ? FILE_FLAG_OPEN_REPARSE_POINT : 0;
  return status_of_open(open_existing(system_path(path), FILE_READ_ATTRIBUTES, flags), links);
}

FileStatus status_of_this_program() {
  const std::wstring path =
      ask_for_text([](wchar_t* to, DWORD size) { return GetModuleFileNameW(nullptr, to, size); });
  return status_of(from_native(narrow(path)));
}

std::optional<std::string> real_path(const std::string& path) {
  if (path == "/") return path;
  const std::wstring given = system_path(path);
  const File file = open_existing(given, FILE_READ_ATTRIBUTES);
  if (!file) return std::nullopt;
  const std::wstring resolved = ask_for_text([&](wchar_t* to, DWORD size) {
    return GetFinalPathNameByHandleW(handle_of(file), to, size, FILE_NAME_NORMALIZED);
  });
  // Some drivers, as of RAM disks, cannot tell.
  std::string real = from_native(narrow(resolved.empty() ? given : resolved));
  if (real.ends_with('/')) real.pop_back();
  return real;
}

// Where the last of a chain of links points, which serves as well.
std::string link_target(const std::string& path) {
  return status_of(path, Links::Keep).type == FileType::Link ? real_path(path).value_or("") : "";
}

FolderContents list_folder(const std::string& path) {
  if (path == "/") return list_drives();
  std::wstring pattern = system_path(path);
  if (pattern.empty()) return {make_error_code(std::errc::no_such_file_or_directory)};
  pattern += pattern.ends_with(L'\\') ? L"*" : L"\\*";
  WIN32_FIND_DATAW entry{};
  const HANDLE search = FindFirstFileExW(pattern.c_str(), FindExInfoBasic, &entry, FindExSearchNameMatch,
                                         nullptr, FIND_FIRST_EX_LARGE_FETCH);
  if (search == INVALID_HANDLE_VALUE) return {last_error()};
  FolderContents contents;
  do {
    std::string name = narrow(entry.cFileName);
    if (name == "." || name == "..") continue;
    const DWORD attributes = entry.dwFileAttributes;
    contents.items.push_back(
        {std::move(name), is_link(attributes, entry.dwReserved0) ? FileType::Unknown : type_of(attributes)});
  } while (FindNextFileW(search, &entry) != 0);
  if (GetLastError() != ERROR_NO_MORE_FILES) contents = {last_error()};
  FindClose(search);
  return contents;
}

FileContents read_file(const std::string& path, Links links, size_t most_bytes) {
  // Opened as a reparse point, a file that OneDrive has not fetched would be empty.
  if (links == Links::Keep && status_of(path, links).type == FileType::Link)
    return {make_error_code(std::errc::too_many_symbolic_link_levels)};
  const File file = open_to_read(path);
  const FileStatus status = status_of_open(file, Links::Follow);
  if (status.type != FileType::File) return {status.error, status.type};
  if (status.size > most_bytes) return {make_error_code(std::errc::file_too_large)};
  std::string bytes(status.size, '\0');
  size_t filled = 0;
  while (filled < bytes.size()) {
    DWORD count = 0;
    if (ReadFile(handle_of(file), bytes.data() + filled, transfer_size(bytes.size() - filled), &count,
                 nullptr) == 0)
      return {last_error()};
    if (count == 0) break;
    filled += count;
  }
  bytes.resize(filled);
  return {.type = FileType::File, .bytes = std::move(bytes)};
}

File open_to_read(const std::string& path) { return open_existing(system_path(path), GENERIC_READ); }

}  // namespace pipelint::platform
