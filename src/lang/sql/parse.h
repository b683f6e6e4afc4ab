// Parses SQL queries and expressions.
#pragma once

#include <optional>
#include <string_view>

#include "base/arena.h"
#include "lang/sql/ast.h"
#include "lang/sql/dialect.h"
#include "lang/sql/fault.h"

// Parsing never fails: what is not understood becomes an Unknown node, as small as can be. The
// text and the arena must outlive the tree. To read statements around queries, use Parser itself.
namespace pipelint::sql {

// Where a text is to stand.
enum class Setting : uint8_t {
  Anywhere,   // it need not be SQL at all, unless it starts as a query does
  Query,      // at the end of a statement
  Bracketed,  // in brackets inside a statement
};

struct ParsedQuery {
  const Query* query = nullptr;      // never null
  std::optional<Fault> error;        // the first
  std::optional<Range> unsupported;  // the first syntax that the parser lacks
};

// The query that `text` is; of several statements, the last.
ParsedQuery parse_query(std::string_view text, Dialect dialect, Setting setting, Arena& arena);
const Query& parse_query(std::string_view text, Dialect dialect, Arena& arena);

}  // namespace pipelint::sql
