#include "platform/stream.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "platform/posix/system.h"

namespace pipelint::platform {

bool Stream::is_terminal() const { return isatty(descriptor_of(*this)) != 0; }

bool Stream::read_some(std::string& into) const {
  std::array<char, 65536> buffer;
  while (true) {
    const ssize_t count = read(descriptor_of(*this), buffer.data(), buffer.size());
    if (count > 0) into.append(buffer.data(), static_cast<size_t>(count));
    if (count >= 0 || errno != EINTR) return count > 0;
  }
}

std::error_code Stream::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_of(*this), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return last_error();
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
  return {};
}

bool Stream::read_at(uint64_t offset, void* data, size_t size) const {
  return pread(descriptor_of(*this), data, size, static_cast<off_t>(offset)) == static_cast<ssize_t>(size);
}

std::error_code Stream::write_at(uint64_t offset, const void* data, size_t size) const {
  const ssize_t count = pwrite(descriptor_of(*this), data, size, static_cast<off_t>(offset));
  if (count < 0) return last_error();
  return static_cast<size_t>(count) == size ? std::error_code()
                                            : make_error_code(std::errc::no_space_on_device);
}

uint64_t Stream::size() const {
  struct stat status{};
  return fstat(descriptor_of(*this), &status) == 0 ? static_cast<uint64_t>(status.st_size) : 0;
}

void File::close() {
  if (*this) ::close(descriptor_of(*this));
  handle_ = -1;
}

Stream standard_input() { return Stream(STDIN_FILENO); }
Stream standard_output() { return Stream(STDOUT_FILENO); }
Stream standard_error() { return Stream(STDERR_FILENO); }

// They are so already.
void prepare_standard_streams() {}

File take_standard_output() {
  File output(dup(STDOUT_FILENO));
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return output;
}

}  // namespace pipelint::platform
