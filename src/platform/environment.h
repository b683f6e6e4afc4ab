// This process's arguments and environment variables, in UTF-8.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pipelint::platform {

// Nothing when it is unset or empty.
std::optional<std::string> environment_variable(const char* name);

// Each as NAME=value.
std::vector<std::string_view> environment();

// Given those of main(). The first is the program's name.
std::vector<std::string> program_arguments(int count, const char* const* words);

}  // namespace pipelint::platform
