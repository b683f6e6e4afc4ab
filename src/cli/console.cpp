#include "cli/console.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/error.h"
#include "report/terminal.h"
#include "workspace/disk.h"

namespace pipelint::cli {

bool writes_to_terminal(const Arguments& arguments) {
  return !arguments.output && isatty(STDOUT_FILENO) != 0;
}

bool wants_color(const Arguments& arguments) {
  if (arguments.color != "auto") return arguments.color == "always";
  const char* no_color = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  if (no_color != nullptr && *no_color != '\0') return false;
  return writes_to_terminal(arguments) && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void emit(const Arguments& arguments, std::string_view text) {
  if (arguments.output) {
    disk::write_atomically(*arguments.output, text);
  } else if (!disk::write_all(STDOUT_FILENO, text) && errno != EPIPE) {
    throw UserError(std::string("cannot write the output: ") + std::strerror(errno));
  }
}

void tell(std::string_view message) {
  disk::write_all(STDERR_FILENO, "pipelint: " + report::printable(message) + "\n");
}

}  // namespace pipelint::cli
