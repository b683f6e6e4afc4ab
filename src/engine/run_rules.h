// Runs the rules.
#pragma once

#include "engine/analysis.h"

namespace pipelint {

struct RuleResults {
  Findings findings;  // sorted, across all that was loaded, whatever the scope
  Findings suppressed;
};

// Runs the selected rules on a loaded workspace, and applies its settings and suppression comments.
// `snapshot` is the analysis's own, and is finished by this. Fixes are made in `fixes_for`, and findings
// with those that the request wants may be reused.
RuleResults run_rules(const Request& request, const Analysis& analysis, Snapshot& snapshot,
                      const Scope& fixes_for);

// Whether findings and unseen places in this file are the user's business.
bool is_checked(FileId file, const Analysis& analysis);

}  // namespace pipelint
