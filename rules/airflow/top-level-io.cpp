#include <fmt/core.h>

#include "rules/airflow/dag_findings.h"

namespace pipelint::rules {
namespace {

using airflow::IoCall;

std::pair<std::string_view, std::string_view> effect_and_help(IoCall::Kind kind) {
  switch (kind) {
    case IoCall::Kind::Variable:
      return {"goes to Airflow's database",
              "use `{{ var.value.NAME }}` in a templated argument, or move the call into a task"};
    case IoCall::Kind::Connection:
      return {"looks up a connection",
              "use `{{ conn.ID.host }}` in a templated argument, or move the call into a task"};
    case IoCall::Kind::Hook:
    case IoCall::Kind::Network: break;
  }
  return {"reaches another system", "move the call into a task; to make tasks from its result, use `expand`"};
}

}  // namespace

void airflow_top_level_io(const Context& context, Findings& findings) {
  OncePerPlace once(findings);
  for (const auto& file : context.pipeline.airflow->files) {
    for (const IoCall& call : file->evidence->io_calls) {
      const auto [effect, help] = effect_and_help(call.kind);
      once.add({.subject = subject_of(*file, call.span, call.callee + call.key),
                .message = fmt::format("`{}()` {} every time the DAG file is parsed", call.callee, effect),
                .span = call.span,
                .related = call.route,
                .help = std::string(help)});
    }
  }
}

}  // namespace pipelint::rules
