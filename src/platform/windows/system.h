// What this folder's sources share. No other folder may include it.
#pragma once

#define NOMINMAX
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <system_error>

#include "platform/stream.h"

namespace pipelint::platform {

// As the nearest POSIX error, so that messages read the same on every system.
std::error_code last_error();

std::wstring widen(std::string_view utf8);
std::string narrow(std::wstring_view utf16);

// Calls a function that fills a buffer and gives the length, or the size that it needs. Empty if it fails.
template <class Ask>
std::wstring ask_for_text(const Ask& ask) {
  std::wstring text(MAX_PATH, L'\0');
  while (true) {
    const size_t length = ask(text.data(), static_cast<DWORD>(text.size()));
    const bool fits = length < text.size();
    text.resize(fits ? length : length * 2);
    if (fits) return text;
  }
}

// One of our paths, absolute or not, as `\\?\C:\a`. Empty, which every call refuses, if no file can have it.
std::wstring system_path(const std::string& path);

// As much as one call can be asked to move.
inline DWORD transfer_size(size_t size) { return static_cast<DWORD>(std::min<size_t>(size, MAXLONG)); }

inline HANDLE handle_of(const Stream& stream) { return reinterpret_cast<HANDLE>(stream.handle()); }
inline File own(HANDLE handle) { return File(reinterpret_cast<Stream::Handle>(handle)); }

// Opens a file or a folder that exists. Others may still write, rename and remove it, as elsewhere.
File open_existing(const std::wstring& path, DWORD access, DWORD flags = 0);

}  // namespace pipelint::platform
