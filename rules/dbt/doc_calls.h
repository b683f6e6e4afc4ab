#pragma once

#include "dbt/project.h"

namespace pipelint::rules {

// The part of dbt/unknown-ref that is about doc().
void check_doc_calls(const dbt::Project& project, Findings& findings);

}  // namespace pipelint::rules
