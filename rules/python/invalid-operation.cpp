#include "rules/python/helpers/python_faults.h"

namespace pipelint::rules::python_invalid_operation {
namespace {

void check_code(const Context& context, Findings& findings) {
  findings = merged_faults(python_faults(context.pipeline(), Refusal::Cause::Operation));
}

}  // namespace

Declaration declare() { return {.workspace = check_code, .needs = Needs::DagCode}; }

}  // namespace pipelint::rules::python_invalid_operation
