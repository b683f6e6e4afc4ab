#pragma once

#include "pipeline/pipeline.h"
#include "rules/policy/policy.h"

namespace pipelint::rules::policy {

// Gives one finding for each selected node that certainly breaks the policy.
void check(const Policy& policy, const Pipeline& pipeline, Findings& findings);

}  // namespace pipelint::rules::policy
