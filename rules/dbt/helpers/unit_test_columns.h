// The columns that a unit test's rows name.
#pragma once

#include <string>
#include <vector>

#include "base/span.h"

namespace pipelint::dbt {
struct Consumer;
struct Node;
}  // namespace pipelint::dbt

namespace pipelint::rules {

struct FixtureColumn {
  const dbt::Node* node = nullptr;  // the input, or the model under test, that must have it
  Located<std::string> name;
};

// Of the rows that are written in the test itself, as mappings or as CSV.
std::vector<FixtureColumn> find_fixture_columns(const dbt::Consumer& test);

}  // namespace pipelint::rules
