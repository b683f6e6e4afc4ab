// What policies can ask about models of several domains: namesake columns, and merged entities.
#pragma once

#include <vector>

#include "dbt/node.h"
#include "policy/subject.h"

namespace pipelint::policy {

// The columns of that name, in other models, whose declared type is of another family or whose description
// differs.
std::vector<DescribedColumn> conflicting_columns(const World& world, const dbt::ColumnEntry& column);

// The refs that supply its key, if they lead to several domains; else none.
std::vector<dbt::Ref> merged_inputs(const World& world, const dbt::Node& node);

// Whether some test reads both the node and one of those that it merges.
bool is_reconciled(const World& world, const dbt::Node& node);

}  // namespace pipelint::policy
