#include "platform/environment.h"

#include <cstdlib>

extern "C" char** environ;

namespace pipelint::platform {

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::vector<std::string_view> environment() {
  std::vector<std::string_view> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
  return variables;
}

std::vector<std::string> program_arguments(int count, const char* const* words) {
  return {words, words + count};
}

}  // namespace pipelint::platform
