#include "rules/python/helpers/python_faults.h"

namespace pipelint::rules::python_invalid_call {
namespace {

void check_code(const Context& context, Findings& findings) {
  findings = merged_faults(python_faults(context.pipeline(), Refusal::Cause::Call));
}

}  // namespace

Declaration declare() { return {.workspace = check_code, .needs = Needs::DagCode}; }

}  // namespace pipelint::rules::python_invalid_call
