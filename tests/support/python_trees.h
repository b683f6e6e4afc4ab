// Compares Python's syntax trees.
#pragma once

#include <algorithm>
#include <tuple>

#include "lang/python/ast.h"

namespace pipelint::python {

inline bool are_same(const Node* a, const Node* b) {
  if (a == nullptr || b == nullptr) return a == b;
  const auto traits = [](const Node& node) {
    return std::tie(node.kind, node.op, node.parameter, node.is_async, node.is_generator, node.span,
                    node.text, node.integer, node.real);
  };
  return traits(*a) == traits(*b) && std::ranges::equal(a->children, b->children, are_same);
}

}  // namespace pipelint::python
