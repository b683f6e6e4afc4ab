#include <exception>
#include <map>
#include <new>

#include "base/error.h"
#include "base/parallel.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "platform/environment.h"
#include "platform/signals.h"
#include "platform/stream.h"
#include "workspace/git.h"

#if defined(__x86_64__) || defined(__aarch64__)
// Read by jemalloc, where it is linked. Following pointers is most of our work, and large pages speed that
// up.
extern "C" {
const char* malloc_conf = "thp:always,metadata_thp:auto,dirty_decay_ms:60000,narenas:4";
}
#endif

namespace pipelint::cli {
namespace {

int run_completions(const Arguments& arguments) {
  emit(arguments, completion_script(arguments.shell, describe_commands()));
  return kClean;
}

int run(const Arguments& arguments) {
  const std::map<std::string, int (*)(const Arguments&)> commands = {
      {"check", run_check},
      {"explain", run_explain},
      {"rules", run_rules},
      {"init", run_init},
      {"inspect", run_inspect},
      {"graph", run_graph},
      {"report", run_report},
      {"lsp", run_lsp},
      {"compile", run_compile},
      {"impact", run_impact},
      {"ls", run_ls},
      {"tickets", run_tickets},
      {"completions", run_completions},
  };
  int status = kClean;
  if (!arguments.command.empty())
    run_on_worker_stack([&] { status = commands.at(arguments.command)(arguments); });
  return status;
}

}  // namespace
}  // namespace pipelint::cli

int main(int argc, char** argv) {
  using namespace pipelint::cli;
  pipelint::platform::ignore_write_signals();
  pipelint::platform::prepare_standard_streams();
  try {
    return run(parse_arguments(pipelint::platform::program_arguments(argc, argv)));
  } catch (const pipelint::git::Failure& failure) {
    tell(std::string("error: ") + failure.what());
    for (const std::string& line : failure.advice) tell(line);
  } catch (const pipelint::UserError& error) {
    tell(std::string("error: ") + error.what());
  } catch (const std::bad_alloc&) {
    tell("error: out of memory; raise the limit, or set PIPELINT_THREADS=1");
  } catch (const std::exception& error) {
    tell(std::string("internal error: ") + error.what());
  }
  return kFailure;
}
