// Finds command-line options that a missing comma joins into one string.
#pragma once

#include <optional>

#include "lang/python/ast.h"

namespace pipelint::python {

// `item` is an item of a list or tuple in `source`.
std::optional<Finding> find_glued_options(const SourceFile& source, const Node& item);

}  // namespace pipelint::python
