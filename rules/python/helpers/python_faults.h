// Gathers the errors that Python would raise, from all the DAG files and plugins that lead to them.
#pragma once

#include "base/refusal.h"
#include "rules/rule.h"

namespace pipelint::rules {

Findings python_faults(const Pipeline& pipeline, Refusal::Cause cause);

// One finding for each subject: the gravest, with the places of the others as related ones. So a helper that
// many files import or call is reported once.
Findings merged_faults(Findings faults);

}  // namespace pipelint::rules
