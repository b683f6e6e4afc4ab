// The tables that sink connectors write, as the data flow knows them.
#pragma once

#include <string>
#include <vector>

#include "pipeline/reach/column_uses.h"

namespace pipelint {

// The sources that name the table; without any, the tables that some SQL reads by that name.
std::vector<Dataset> datasets_at(const DataFlow& flow, const std::string& landing);

std::vector<const routes::Route*> routes_into(const DataFlow& flow, const Dataset& dataset);

// The select items that name this field and read the VARIANT in which a sink keeps a whole message.
std::vector<ColumnUse> uses_of_message_field(const DataEdge& edge, const std::string& field);

}  // namespace pipelint
