// Joins arguments into the one string that Windows hands to a program.
#pragma once

#include <string>
#include <vector>

namespace pipelint::platform {

// The C runtime's start-up code splits it into the same words again.
std::string windows_command_line(const std::vector<std::string>& arguments);

}  // namespace pipelint::platform
