#include "platform/environment.h"

#include "platform/windows/system.h"
// After windows.h, which it needs.
#include <shellapi.h>

namespace pipelint::platform {
namespace {

std::vector<std::string> read_environment() {
  std::vector<std::string> variables;
  wchar_t* const block = GetEnvironmentStringsW();
  for (const wchar_t* variable = block; variable != nullptr && *variable != L'\0';
       variable += std::wstring_view(variable).size() + 1)
    variables.push_back(narrow(variable));
  FreeEnvironmentStringsW(block);
  return variables;
}

}  // namespace

std::optional<std::string> environment_variable(const char* name) {
  const std::wstring value = ask_for_text([wide = widen(name)](wchar_t* to, DWORD size) {
    return GetEnvironmentVariableW(wide.c_str(), to, size);
  });
  if (value.empty()) return std::nullopt;
  return narrow(value);
}

std::vector<std::string_view> environment() {
  static const std::vector<std::string> variables = read_environment();
  return {variables.begin(), variables.end()};
}

// main() gets them in the system's code page, which lacks most letters.
std::vector<std::string> program_arguments(int /*count*/, const char* const* /*words*/) {
  int count = 0;
  wchar_t** const words = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int at = 0; at < count; ++at) arguments.push_back(narrow(words[at]));
  LocalFree(static_cast<void*>(words));
  return arguments;
}

}  // namespace pipelint::platform
