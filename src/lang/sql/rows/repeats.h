// Where a query may get several rows for one value of a key. Column names are in lower case.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lang/sql/rows/rows.h"

namespace pipelint::sql {

// Two rows of this that agree on `tied` give two rows of the result that agree on the key. Nothing on the way
// tests any other of its columns, ranks its rows or is not understood.
struct Multiplier {
  enum class Kind : uint8_t {
    Table,     // whether it has such rows is for the caller to know
    Elements,  // of an array
    Periods,   // a GROUP BY, of which `period` cuts a time
  };

  Kind kind = Kind::Table;
  TableId table;
  std::string period;
  Range range;
  std::vector<std::string> tied;  // sorted: the columns that the key, a join or a filter reads

  // Where rows are gathered on the way, those two stay apart only if they differ in one of these.
  std::optional<std::vector<std::string>> kept;

  bool is_joined = false;  // to that which gives the key
};

std::vector<Multiplier> find_multipliers(Plan& plan, const std::vector<std::string>& key, Inquiry& inquiry);

}  // namespace pipelint::sql
