#include "rules/refusals.h"

namespace pipelint::rules::airflow_unrendered_template {
namespace {

void check_file(const Context& /*context*/, const airflow::DagFile& file, Findings& findings) {
  add_refusals(file, Refusal::Cause::Unrendered, findings);
}

}  // namespace

Declaration declare() { return {.dag_file = check_file, .keep = Keep::GravestAtPlace}; }

}  // namespace pipelint::rules::airflow_unrendered_template
