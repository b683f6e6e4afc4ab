// The dbt nodes whose data a change can alter, and so are worth building again.
#pragma once

#include <map>

#include "pipeline/change/edits.h"
#include "pipeline/reach/data_flow.h"

namespace pipelint {

// The edited nodes, the readers of their changed columns, and all below a node whose rows may differ. A node
// with no difference is affected, and passes nothing on. `flow` is of the pipeline after the change.
std::map<const dbt::Node*, sql::Difference> affected_nodes(const DataFlow& flow, const Edits& edits);

}  // namespace pipelint
