// What one query does with one column of a table that it reads.
#pragma once

#include <string>
#include <vector>

#include "pipeline/reach/reach.h"

namespace pipelint {

struct ColumnUse {
  Tie tie = Tie::Selects;  // or Star, Filters or MayUse
  std::string output;      // the query's own column; empty when none is known to carry it
  Span span;
};

// Empty when it certainly makes no use of it.
std::vector<ColumnUse> uses_of_column(const DataEdge& edge, const std::string& column);

// In any letter case; `word` is in lower case.
bool has_sql_word(std::string_view text, std::string_view word);

// Whether a `*`, and no select item, gives the column.
bool comes_by_star(const sql::Lineage& lineage, const sql::Column& column);

}  // namespace pipelint
