#include "platform/file_writing.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "platform/file_system.h"
#include "platform/signals.h"
#include "platform/windows/system.h"

namespace pipelint::platform {
namespace {

constexpr DWORD kKeptAttributes =
    FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_SYSTEM | FILE_ATTRIBUTE_NOT_CONTENT_INDEXED;
constexpr int kTriesToReplace = 20;
constexpr DWORD kMillisecondsBetweenTries = 50;

std::error_code error_unless(BOOL succeeded) { return succeeded != 0 ? std::error_code() : last_error(); }

std::wstring folder_holding(const std::wstring& path) { return path.substr(0, path.rfind(L'\\')); }

// A drive's own folder needs its backslash.
bool is_present(const std::wstring& folder) {
  return GetFileAttributesW((folder + L"\\").c_str()) != INVALID_FILE_ATTRIBUTES;
}

void make_folders(const std::wstring& folder) {
  if (folder.empty() || is_present(folder)) return;
  make_folders(folder_holding(folder));
  CreateDirectoryW(folder.c_str(), nullptr);
}

// With the access list and the attributes of the file that it will replace, if there is one.
File create_like(const std::wstring& target, const std::wstring& path) {
  DWORD size = 0;
  GetFileSecurityW(target.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<char> access_list(size);
  SECURITY_ATTRIBUTES security{sizeof security, nullptr, FALSE};
  if (size > 0 &&
      GetFileSecurityW(target.c_str(), DACL_SECURITY_INFORMATION, access_list.data(), size, &size) != 0)
    security.lpSecurityDescriptor = access_list.data();
  const DWORD old = GetFileAttributesW(target.c_str());
  return own(CreateFileW(path.c_str(), GENERIC_WRITE, 0, &security, CREATE_NEW,
                         old == INVALID_FILE_ATTRIBUTES ? 0 : old & kKeptAttributes, nullptr));
}

// Only this way of renaming replaces, in one step, a file that someone has open. It needs NTFS.
bool rename_as_posix(const std::wstring& from, const std::wstring& to) {
  constexpr DWORD kReplaceAsPosix = 3;  // FILE_RENAME_FLAG_REPLACE_IF_EXISTS and _POSIX_SEMANTICS
  const size_t name_bytes = to.size() * sizeof(wchar_t);
  std::vector<char> request(sizeof(FILE_RENAME_INFO) + name_bytes);
  FILE_RENAME_INFO head{};
  head.Flags = kReplaceAsPosix;
  head.FileNameLength = static_cast<DWORD>(name_bytes);
  std::memcpy(request.data(), &head, sizeof head);
  std::memcpy(request.data() + offsetof(FILE_RENAME_INFO, FileName), to.c_str(),
              name_bytes + sizeof(wchar_t));
  const File file = open_existing(from, DELETE);
  return file && SetFileInformationByHandle(handle_of(file), FileRenameInfoEx, request.data(),
                                            static_cast<DWORD>(request.size())) != 0;
}

std::error_code move_over(const std::wstring& temporary, const std::wstring& target) {
  if (rename_as_posix(temporary, target)) return {};
  return error_unless(MoveFileExW(temporary.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING));
}

// A virus scanner or an indexer often holds a new file for a moment.
std::error_code move_over_when_free(const std::wstring& temporary, const std::wstring& target) {
  for (int tries = 1;; ++tries) {
    const std::error_code error = move_over(temporary, target);
    const bool is_held = error == std::errc::permission_denied || error.value() == ERROR_SHARING_VIOLATION;
    if (!is_held || tries == kTriesToReplace) return error;
    Sleep(kMillisecondsBetweenTries);
  }
}

// Any file system lets an open file be renamed. A crash between the two steps leaves no file.
std::error_code move_over_or_push_aside(const std::wstring& temporary, const std::wstring& target) {
  const std::error_code error = move_over(temporary, target);
  const std::wstring aside = temporary + L".old";
  if (!error || MoveFileExW(target.c_str(), aside.c_str(), 0) == 0) return error;
  DeleteFileW(aside.c_str());
  return move_over(temporary, target);
}

using Move = std::error_code (*)(const std::wstring& temporary, const std::wstring& target);

std::error_code put_in_place(const std::string& path, const Fill& fill, Move move) {
  const FileStatus status = status_of(path);
  if (!status.error && status.type != FileType::File) return make_error_code(std::errc::invalid_argument);
  const std::wstring target = system_path(real_path(path).value_or(path));
  if (target.empty()) return make_error_code(std::errc::no_such_file_or_directory);
  make_folders(folder_holding(target));
  const HeldSignals held;
  const std::wstring temporary = target + L"." + std::to_wstring(GetCurrentProcessId()) + L".tmp";
  File file = create_like(target, temporary);
  if (!file) return last_error();
  std::error_code error = fill(file);
  file.close();
  if (!error) error = move(temporary, target);
  if (error) DeleteFileW(temporary.c_str());
  return error;
}

bool has_other_names(const File& file) {
  BY_HANDLE_FILE_INFORMATION about{};
  return GetFileInformationByHandle(handle_of(file), &about) != 0 && about.nNumberOfLinks > 1;
}

std::error_code cut_at(const File& file, uint64_t size) {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<LONGLONG>(size);
  return error_unless(SetFileInformationByHandle(handle_of(file), FileEndOfFileInfo, &end, sizeof end));
}

// The file grows first, so that a full disk is met before any old byte is gone.
std::error_code overwrite(const File& file, std::string_view bytes) {
  const HeldSignals held;
  if (const std::error_code error = cut_at(file, std::max<uint64_t>(file.size(), bytes.size()))) return error;
  if (const std::error_code error = file.write(bytes)) return error;
  if (const std::error_code error = cut_at(file, bytes.size())) return error;
  return error_unless(FlushFileBuffers(handle_of(file)));
}

}  // namespace

std::string obstacle_to_writing(const std::string& path) {
  const std::wstring target = system_path(real_path(path).value_or(path));
  if (exists(path) && !open_existing(target, GENERIC_WRITE)) return last_error().message();
  std::wstring folder = folder_holding(target);
  while (!folder.empty() && !is_present(folder)) folder = folder_holding(folder);
  return open_existing(folder + L"\\", FILE_ADD_FILE) ? "" : last_error().message() + " in its folder";
}

std::error_code write_file(const std::string& path, std::string_view bytes) {
  if (const File file = open_existing(system_path(path), GENERIC_WRITE)) {
    if (GetFileType(handle_of(file)) != FILE_TYPE_DISK) return file.write(bytes);
    if (has_other_names(file)) return overwrite(file, bytes);
  }
  const auto fill = [&](const Stream& file) {
    const std::error_code error = file.write(bytes);
    return error ? error : error_unless(FlushFileBuffers(handle_of(file)));
  };
  return put_in_place(path, fill, move_over_when_free);
}

std::error_code replace_file(const std::string& path, const Fill& fill) {
  return put_in_place(path, fill, move_over_or_push_aside);
}

void remove_file(const std::string& path) { DeleteFileW(system_path(path).c_str()); }

}  // namespace pipelint::platform
