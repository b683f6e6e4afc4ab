// Places the faults of a node's rendered SQL in the project's files, and keeps those that hold for the node.
#pragma once

#include <vector>

#include "dbt/render/rendering.h"
#include "lang/sql/fault.h"

namespace pipelint::dbt {

// Gives each its spans, and drops those that a stand-in for one of dbt's macros caused.
void place_faults(std::vector<sql::Fault>& faults, const RenderedSql& text, Span fallback);

// Places them at the hook as a whole.
void add_hook_faults(std::vector<sql::Fault>& faults, std::vector<sql::Fault> found, Span hook);

// Adds the faults of an incremental model's later runs to those of its first, each once.
void add_later_faults(std::vector<sql::Fault>& faults, std::vector<sql::Fault> later);

}  // namespace pipelint::dbt
