// What the warehouses' own functions take. Any other function may be the user's, and takes anything.
#pragma once

#include <optional>

#include "lang/sql/ast.h"
#include "lang/sql/dialect.h"
#include "lang/sql/fault.h"

namespace pipelint::sql {

// A wrong number of arguments, a date part in the wrong form, or a window function without its window.
std::optional<Fault> find_call_fault(const Expr& call, Dialect dialect);

}  // namespace pipelint::sql
