// Finds what a user means by NAME or NAME.COLUMN.
#pragma once

#include <string_view>

#include "pipeline/reach/reach.h"

namespace pipelint {

// `model:`, `source:`, `table:` or `macro:` may stand before the name, and a node may be named by its file.
// Of several, those of a project that the scope touches are preferred. Throws UserError, with candidates,
// unless it means exactly one thing.
ReachStart find_start(const DataFlow& flow, std::string_view name, const Scope& scope);

}  // namespace pipelint
