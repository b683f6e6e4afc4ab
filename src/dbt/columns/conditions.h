// Reads the conditions that tests give as SQL, over the columns of the node that they test.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pipelint::dbt {

struct Node;

struct ConditionFaults {
  std::string syntax_error;                  // empty when there is none
  std::vector<std::string> unknown_columns;  // in lower case
};

ConditionFaults check_condition(const Node& node, std::string_view condition);

}  // namespace pipelint::dbt
