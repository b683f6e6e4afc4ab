#include "rules/refusals.h"

namespace pipelint::rules::airflow_ignored_default_arg {
namespace {

void check_file(const Context& /*context*/, const airflow::DagFile& file, Findings& findings) {
  add_refusals(file, Refusal::Cause::DefaultArg, findings);
}

}  // namespace

Declaration declare() { return {.dag_file = check_file, .keep = Keep::GravestAtPlace}; }

}  // namespace pipelint::rules::airflow_ignored_default_arg
