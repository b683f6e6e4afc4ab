// Whether a masking policy or a policy tag may hide a column's values.
#pragma once

#include <string>

#include "dbt/node.h"

namespace pipelint::rules {

bool may_be_masked(const dbt::Node& model, const std::string& column);

}  // namespace pipelint::rules
