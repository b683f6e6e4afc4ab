#include "platform/process.h"

namespace pipelint::platform {

void Process::send(std::string_view bytes) {
  if (input_.write(bytes)) input_.close();
}

std::string Process::receive(size_t count) {
  while (unread_.size() < count && read_more()) {
  }
  std::string bytes = unread_.substr(0, count);
  unread_.erase(0, count);
  return bytes;
}

std::string Process::receive_line() {
  while (unread_.find('\n') == std::string::npos && read_more()) {
  }
  return receive(unread_.find('\n') + 1);
}

Process::Result Process::finish() {
  input_.close();
  while (read_more()) {
  }
  Result result = wait_for_exit();
  result.output = std::move(unread_);
  return result;
}

}  // namespace pipelint::platform
