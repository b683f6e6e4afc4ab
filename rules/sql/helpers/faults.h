// Reports the faults that tracing found in a project's SQL.
#pragma once

#include "lang/sql/fault.h"
#include "rules/rule.h"

namespace pipelint::rules {

// A rule for one kind of fault. One in a macro of the project is reported there once, with its callers.
Declaration declare_sql_rule(sql::FaultKind kind);

}  // namespace pipelint::rules
