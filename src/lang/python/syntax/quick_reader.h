// A fast path for everyday Python.
#pragma once

#include <optional>
#include <string_view>

#include "lang/python/syntax/concrete.h"

// tree-sitter would take a third of the time that a check of DAGs does, so the Python that people usually
// write is read here. tree-sitter reads all the rest, and judges every fault. The fuzzer compares the two.
namespace pipelint::python::syntax {

// Reads Scan::plain into a tree that lowers as tree-sitter's does. Nothing at anything unusual or wrong.
std::optional<Concrete> read_quickly(std::string_view plain, Arena& arena);

}  // namespace pipelint::python::syntax
