#include "platform/command_line.h"

namespace pipelint::platform {

// Every word is quoted, so that none is taken for a wildcard. Backslashes are special only before a quote.
std::string windows_command_line(const std::vector<std::string>& arguments) {
  std::string line;
  for (const std::string& word : arguments) {
    line += line.empty() ? "\"" : " \"";
    size_t backslashes = 0;
    for (const char c : word) {
      if (c == '"') line.append(backslashes + 1, '\\');
      backslashes = c == '\\' ? backslashes + 1 : 0;
      line += c;
    }
    line.append(backslashes, '\\').append("\"");
  }
  return line;
}

}  // namespace pipelint::platform
