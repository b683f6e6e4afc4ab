#include <unistd.h>

#include "cli/commands.h"
#include "lsp/server.h"
#include "workspace/descriptor.h"

namespace pipelint::cli {

// The protocol gets a descriptor of its own, so that nothing that a library prints can corrupt it.
int run_lsp(const Arguments&) {
  const Descriptor protocol(dup(STDOUT_FILENO));
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return lsp::serve(STDIN_FILENO, protocol.get());
}

}  // namespace pipelint::cli
