#include "platform/windows/system.h"

#include "platform/native_path.h"

namespace pipelint::platform {

std::error_code last_error() {
  switch (const DWORD code = GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_DELETE_PENDING: return make_error_code(std::errc::no_such_file_or_directory);
    case ERROR_DIRECTORY: return make_error_code(std::errc::not_a_directory);
    case ERROR_FILENAME_EXCED_RANGE: return make_error_code(std::errc::filename_too_long);
    case ERROR_ACCESS_DENIED: return make_error_code(std::errc::permission_denied);
    case ERROR_WRITE_PROTECT: return make_error_code(std::errc::read_only_file_system);
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return make_error_code(std::errc::no_space_on_device);
    case ERROR_BROKEN_PIPE:
    case ERROR_PIPE_NOT_CONNECTED:
    case ERROR_NO_DATA: return make_error_code(std::errc::broken_pipe);
    default: return {static_cast<int>(code), std::system_category()};
  }
}

std::wstring widen(std::string_view utf8) {
  std::wstring text(utf8.size(), L'\0');
  const int size = static_cast<int>(utf8.size());
  text.resize(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), size, text.data(), size));
  return text;
}

std::string narrow(std::wstring_view utf16) {
  std::string text(utf16.size() * 3, '\0');
  text.resize(WideCharToMultiByte(CP_UTF8, 0, utf16.data(), static_cast<int>(utf16.size()), text.data(),
                                  static_cast<int>(text.size()), nullptr, nullptr));
  return text;
}

std::wstring system_path(const std::string& path) {
  if (path.starts_with('/')) return widen(to_extended(path).value_or(""));
  const std::wstring full = ask_for_text([given = widen(path)](wchar_t* to, DWORD size) {
    return GetFullPathNameW(given.c_str(), size, to, nullptr);
  });
  const bool is_device = full.starts_with(L"\\\\.\\");  // as NUL becomes
  return is_device ? full : widen(to_extended(from_native(narrow(full))).value_or(""));
}

File open_existing(const std::wstring& path, DWORD access, DWORD flags) {
  return own(CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                         nullptr, OPEN_EXISTING, flags | FILE_FLAG_BACKUP_SEMANTICS, nullptr));
}

}  // namespace pipelint::platform
