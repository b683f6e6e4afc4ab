#include "rules/refusals.h"

namespace pipelint::rules::airflow_undefined_template_name {
namespace {

void check_file(const Context& /*context*/, const airflow::DagFile& file, Findings& findings) {
  add_refusals(file, Refusal::Cause::TemplateName, findings);
}

}  // namespace

Declaration declare() { return {.dag_file = check_file, .keep = Keep::GravestAtPlace, .fixes = true}; }

}  // namespace pipelint::rules::airflow_undefined_template_name
