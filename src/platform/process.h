// Starts child programs and talks to them.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "platform/stream.h"

namespace pipelint::platform {

// A child program, started from an argument vector and never through a shell.
class Process {
 public:
  // It gets our variables but for those named. Throws std::system_error if it cannot start.
  explicit Process(const std::vector<std::string>& arguments,
                   const std::vector<std::string_view>& unset = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  struct Result {
    bool succeeded = false;
    std::string output;
    std::string errors;
  };

  void send(std::string_view bytes);

  // Each gives less when the output ends.
  std::string receive(size_t count);
  std::string receive_line();

  // Closes the input, takes the rest of the output and waits for the exit.
  Result finish();

 private:
  struct Child;

  bool read_more();
  Result wait_for_exit();  // all but the output

  std::unique_ptr<Child> child_;  // null once it has exited
  File input_;
  File output_;
  std::string unread_;
};

}  // namespace pipelint::platform
