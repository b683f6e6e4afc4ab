#include "lang/python/ast.h"

#include <algorithm>
#include <vector>

namespace pipelint::python {

void walk(const Node& root, const std::function<bool(const Node&)>& visit) {
  std::vector<const Node*> pending = {&root};
  while (!pending.empty()) {
    const Node& node = *pending.back();
    pending.pop_back();
    if (!visit(node)) continue;
    const auto first = static_cast<std::ptrdiff_t>(pending.size());
    for (const Node* child : node.children) {
      if (child != nullptr) pending.push_back(child);
    }
    std::stable_sort(pending.begin() + first, pending.end(),
                     [](const Node* a, const Node* b) { return a->span.begin > b->span.begin; });
  }
}

}  // namespace pipelint::python
