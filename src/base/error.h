#pragma once

#include <stdexcept>

namespace pipelint {

// Wrong usage or wrong settings. The message names the cause, and the program exits 2.
struct UserError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Thrown out of an analysis whose result is no longer wanted. Only its caller may catch it.
struct Cancelled {};

}  // namespace pipelint
