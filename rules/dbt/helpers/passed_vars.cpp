#include "rules/dbt/helpers/passed_vars.h"

#include "base/text.h"
#include "dbt/load/project_file.h"

namespace pipelint::rules {

bool gives_var(const dbt::Package& giver, const dbt::Package& reader, std::string_view name) {
  const dbt::Value& vars = giver.settings->layout->vars;
  const dbt::Value* scoped = vars.find(reader.name);
  return vars.find(name) != nullptr || (scoped != nullptr && scoped->find(name) != nullptr);
}

Span command_passing(const graph::Graph& graph, const dbt::Project& project, std::string_view name) {
  const auto may_pass = [&](const graph::DbtCommand& command) {
    return contains(command.vars, name) || command.vars.find(kHole) != std::string::npos;
  };
  for (const graph::DbtRun& run : graph.dbt_runs) {
    for (const auto& [selected, selection] : run.selections) {
      if (selected == &project && may_pass(run.command)) return run.command.span;
    }
  }
  for (const graph::DbtOperation& operation : graph.dbt_operations) {
    if (operation.project == &project && may_pass(operation.command)) return operation.command.span;
  }
  return {};
}

}  // namespace pipelint::rules
