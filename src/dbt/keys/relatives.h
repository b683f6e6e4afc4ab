// The columns of other models that hold a column's values, or are computed from them alone.
#pragma once

#include <string_view>
#include <vector>

#include "dbt/keys/grain.h"

namespace pipelint::dbt {

// The column itself, then its copies in the models below it, nearest first.
std::vector<NodeColumn> copies_downstream(const NodeColumn& column);

// The nearest of those, with the columns that are null wherever it is, such as its `md5`.
std::vector<NodeColumn> derivatives_downstream(const NodeColumn& column);

// The copies of a source's column in the models that read it. None for a source with very many readers,
// where what one of them does says little.
std::vector<NodeColumn> copies_of_source_column(const Source& source, std::string_view column);

// The models that a node takes all its rows from, nearest first, as far as each has one parent.
std::vector<const Node*> sole_ancestors(const Node& node);

}  // namespace pipelint::dbt
