// Reads and writes open files, pipes and the standard streams.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace pipelint::platform {

// Something that is open. It does not own its handle, so it may be copied.
class Stream {
 public:
  using Handle = intptr_t;

  Stream() = default;
  explicit Stream(Handle handle) : handle_(handle) {}

  explicit operator bool() const { return handle_ >= 0; }
  bool is_terminal() const;

  // Waits for some bytes, and appends them. False at the end, and after an error.
  bool read_some(std::string& into) const;
  std::error_code write(std::string_view bytes) const;

  // These are for files, and any thread may call them. A read fails unless all the bytes are there.
  bool read_at(uint64_t offset, void* data, size_t size) const;
  std::error_code write_at(uint64_t offset, const void* data, size_t size) const;
  uint64_t size() const;

  // For this folder alone.
  Handle handle() const { return handle_; }

 protected:
  Handle handle_ = -1;
};

// A stream that closes itself.
class File : public Stream {
 public:
  using Stream::Stream;
  File(File&& other) noexcept : Stream(std::exchange(other.handle_, -1)) {}
  File& operator=(File&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~File() { close(); }

  void close();
};

Stream standard_input();
Stream standard_output();
Stream standard_error();

// From now on the standard streams pass bytes on unchanged, and a console shows colour.
void prepare_standard_streams();

// Gives standard output to the caller alone. What anyone else prints goes to standard error from then on.
File take_standard_output();

}  // namespace pipelint::platform
