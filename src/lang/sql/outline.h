// A query as its select items and all the rest, without comments, spacing or the case of words. That tells an
// edit which changes some columns from one that may change the rows.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lang/sql/dialect.h"

namespace pipelint::sql {

using NameSet = std::set<std::string, std::less<>>;  // in lower case

struct OutlineItem {
  std::string name;  // "*" for any star; empty when it has none
  std::string text;
  NameSet words;
  bool makes_rows = false;  // it calls a function such as `unnest`

  bool operator==(const OutlineItem&) const = default;
};

struct OutlineSelect {
  std::vector<OutlineItem> items;
  bool is_compared = false;  // by DISTINCT, a set operation, GROUP BY ALL, or as a subquery of an expression
  size_t numbered = 0;       // the highest position that GROUP BY or ORDER BY names

  bool operator==(const OutlineSelect&) const = default;
};

struct Outline {
  std::string frame;  // all but the items
  NameSet frame_words;
  std::vector<OutlineSelect> selects;

  bool operator==(const Outline&) const = default;
};

// `table_of` spells a relation placeholder, so that two texts may number their tables differently.
Outline outline_of(std::string_view sql, Dialect dialect,
                   const std::function<std::string(uint32_t)>& table_of);

// What may differ in a query's result.
struct Difference {
  bool in_rows = false;  // or in any column
  NameSet columns;       // some of these may be names that only its CTEs have

  bool operator==(const Difference&) const = default;
};

Difference difference_between(const Outline& before, const Outline& after);

// When these columns of its tables have other values, or are new or gone, and their rows are the same.
Difference difference_from_inputs(const Outline& query, NameSet columns);

}  // namespace pipelint::sql
