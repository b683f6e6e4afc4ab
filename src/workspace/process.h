#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "workspace/descriptor.h"

namespace pipelint {

// A child program, started from an argument vector and never through a shell.
class Process {
 public:
  explicit Process(const std::vector<std::string>& arguments);  // throws UserError if it cannot start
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
  bool read_more();

  pid_t id_ = -1;
  Descriptor input_;
  Descriptor output_;
  Descriptor errors_;
  std::string unread_;
  std::string error_text_;
};

}  // namespace pipelint
