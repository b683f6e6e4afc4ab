#pragma once

#include "engine/analysis.h"

namespace pipelint {

struct RuleResults {
  Findings findings;  // sorted, across all that was loaded, whatever the scope
  Findings suppressed;
};

// Runs the selected rules on a loaded workspace, and applies its settings and suppression comments.
RuleResults run_rules(const Request& request, const Analysis& analysis);

// Whether findings and unseen places in this file are the user's business.
bool is_checked(FileId file, const Analysis& analysis);

}  // namespace pipelint
