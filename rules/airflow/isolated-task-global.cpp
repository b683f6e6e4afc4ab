#include "rules/refusals.h"

namespace pipelint::rules::airflow_isolated_task_global {
namespace {

void check_file(const Context& /*context*/, const airflow::DagFile& file, Findings& findings) {
  add_refusals(file, Refusal::Cause::IsolatedGlobal, findings);
}

}  // namespace

Declaration declare() {
  return {.dag_file = check_file, .keep = Keep::FirstOfSubject, .needs = Needs::DagCode};
}

}  // namespace pipelint::rules::airflow_isolated_task_global
