// Tables and columns whose changes no longer reach the warehouse.
#pragma once

#include "rules/rule.h"

namespace pipelint::rules {

// One finding for each that something still reads.
void check_lost_routes(const Context& context, Findings& findings);

}  // namespace pipelint::rules
