#include "rules/refusals.h"

namespace pipelint::rules::airflow_operator_never_runs {
namespace {

void check_file(const Context& /*context*/, const airflow::DagFile& file, Findings& findings) {
  add_refusals(file, Refusal::Cause::IdleOperator, findings);
}

}  // namespace

Declaration declare() {
  return {.dag_file = check_file, .keep = Keep::FirstOfSubject, .needs = Needs::DagCode};
}

}  // namespace pipelint::rules::airflow_operator_never_runs
