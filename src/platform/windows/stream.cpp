#include "platform/stream.h"

#include <fcntl.h>
#include <io.h>

#include <array>
#include <cstdio>

#include "platform/windows/system.h"

namespace pipelint::platform {
namespace {

// A console takes UTF-16; bytes would be read in its code page.
std::error_code write_to_console(HANDLE console, std::string_view bytes) {
  const std::wstring whole = widen(bytes);
  for (std::wstring_view text = whole; !text.empty();) {
    DWORD count = 0;
    if (WriteConsoleW(console, text.data(), transfer_size(text.size()), &count, nullptr) == 0)
      return last_error();
    text.remove_prefix(count);
  }
  return {};
}

OVERLAPPED place_at(uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return place;
}

Stream standard_stream(DWORD which) { return Stream(reinterpret_cast<Stream::Handle>(GetStdHandle(which))); }

}  // namespace

// A console that would print the escapes for colour as they are does not count.
bool Stream::is_terminal() const {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(*this), &mode) != 0 && (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

bool Stream::read_some(std::string& into) const {
  std::array<char, 65536> buffer;
  DWORD count = 0;
  if (ReadFile(handle_of(*this), buffer.data(), transfer_size(buffer.size()), &count, nullptr) == 0)
    return false;
  into.append(buffer.data(), count);
  return count > 0;
}

std::error_code Stream::write(std::string_view bytes) const {
  if (DWORD mode = 0; GetConsoleMode(handle_of(*this), &mode) != 0)
    return write_to_console(handle_of(*this), bytes);
  while (!bytes.empty()) {
    DWORD count = 0;
    if (WriteFile(handle_of(*this), bytes.data(), transfer_size(bytes.size()), &count, nullptr) == 0)
      return last_error();
    bytes.remove_prefix(count);
  }
  return {};
}

bool Stream::read_at(uint64_t offset, void* data, size_t size) const {
  OVERLAPPED place = place_at(offset);
  DWORD count = 0;
  return size == 0 ||
         (ReadFile(handle_of(*this), data, transfer_size(size), &count, &place) != 0 && count == size);
}

std::error_code Stream::write_at(uint64_t offset, const void* data, size_t size) const {
  OVERLAPPED place = place_at(offset);
  DWORD count = 0;
  if (WriteFile(handle_of(*this), data, transfer_size(size), &count, &place) == 0) return last_error();
  return count == size ? std::error_code() : make_error_code(std::errc::no_space_on_device);
}

uint64_t Stream::size() const {
  LARGE_INTEGER size{};
  return GetFileSizeEx(handle_of(*this), &size) != 0 ? static_cast<uint64_t>(size.QuadPart) : 0;
}

void File::close() {
  if (*this) CloseHandle(handle_of(*this));
  handle_ = -1;
}

Stream standard_input() { return standard_stream(STD_INPUT_HANDLE); }
Stream standard_output() { return standard_stream(STD_OUTPUT_HANDLE); }
Stream standard_error() { return standard_stream(STD_ERROR_HANDLE); }

void prepare_standard_streams() {
  // Libraries print through the C runtime, which would turn "\n" into "\r\n".
  for (FILE* const stream : {stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  for (const Stream stream : {standard_output(), standard_error()}) {
    if (DWORD mode = 0; GetConsoleMode(handle_of(stream), &mode) != 0)
      SetConsoleMode(handle_of(stream), mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
}

File take_standard_output() {
  HANDLE output = INVALID_HANDLE_VALUE;
  DuplicateHandle(GetCurrentProcess(), handle_of(standard_output()), GetCurrentProcess(), &output, 0, FALSE,
                  DUPLICATE_SAME_ACCESS);
  _dup2(_fileno(stderr), _fileno(stdout));
  SetStdHandle(STD_OUTPUT_HANDLE, handle_of(standard_error()));
  return own(output);
}

}  // namespace pipelint::platform
