#include <fmt/core.h>

#include <algorithm>

#include "rules/airflow/helpers/dag_findings.h"
#include "rules/airflow/helpers/task_graph.h"

namespace pipelint::rules::airflow_masked_failure {
namespace {

using namespace airflow;

// The tasks whose states decide a run's. A teardown does not count.
std::vector<size_t> deciding_tasks(const Dag& dag) {
  const auto is_teardown = [&](size_t task) { return dag.tasks[task].role == Task::Role::Teardown; };
  std::vector<bool> has_child(dag.tasks.size());
  for (const Edge& edge : dag.edges)
    has_child[edge.upstream] = has_child[edge.upstream] || !is_teardown(edge.downstream);
  std::vector<size_t> leaves;
  for (size_t task = 0; task < dag.tasks.size(); ++task) {
    if (!has_child[task] && !is_teardown(task)) leaves.push_back(task);
  }
  return leaves;
}

// One that raises may be there to pass the failure on, and a mapped one fails with what it is mapped over.
bool succeeds_regardless(const Dag& dag, const Task& task) {
  return task.trigger_rule.value == "all_done" && !task.raises && !task.mapping &&
         mapped_groups_of(dag, task).empty();
}

bool has_work_before(const Dag& dag, size_t task) {
  const std::vector<bool> is_before = reachable(TaskGraph(dag, dag.guard).parents, {task});
  for (size_t other = 0; other < dag.tasks.size(); ++other) {
    if (is_before[other] && !dag.tasks[other].does_nothing && dag.tasks[other].role == Task::Role::Work)
      return true;
  }
  return false;
}

void check_file(const Context& /*context*/, const DagFile& file, Findings& findings) {
  for (const Dag& dag : file.dags) {
    if (!dag.registered || dag.edges.empty() || !dag.is_exact()) continue;
    const std::vector<size_t> leaves = deciding_tasks(dag);
    if (leaves.empty() ||
        !std::ranges::all_of(leaves,
                             [&](size_t task) { return succeeds_regardless(dag, dag.tasks[task]); }) ||
        !has_work_before(dag, leaves[0]))
      continue;
    const Task& last = dag.tasks[leaves[0]];
    Finding finding{.severity = Severity::Note,
                    .subject = dag.name(),
                    .message = fmt::format("a run of DAG `{}` succeeds even when the tasks before `{}` fail",
                                           dag.name(), last.name()),
                    .span = last.span,
                    .label = "only the last tasks decide a run's state, and this one has `all_done`",
                    .help = "make it a teardown, or add a last task that keeps the rule `all_success`"};
    add_rule_origin(finding, last);
    findings.push_back(reached_from(std::move(finding), last));
  }
}

}  // namespace

Declaration declare() { return {.dag_file = check_file, .keep = Keep::FirstAtPlace}; }

}  // namespace pipelint::rules::airflow_masked_failure
