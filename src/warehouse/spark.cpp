#include "warehouse/spark.h"

#include "base/text.h"
#include "lang/python/parse.h"

namespace pipelint::warehouse {
namespace {

using python::Node;
using python::NodeKind;
using Reads = std::vector<Located<ObjectName>>;

bool calls_with_string(const Node& node, std::initializer_list<std::string_view> methods) {
  return node.kind == NodeKind::Call && node.children.size() >= 2 && node[0].kind == NodeKind::Attribute &&
         is_one_of(node[0].text, methods) && node[1].kind == NodeKind::String;
}

// In the chain of calls that leads to `load`; null when there is none.
const Node* snapshot_option(const Node& load) {
  for (const Node* link = &load; link->kind == NodeKind::Call || link->kind == NodeKind::Attribute;
       link = &(*link)[0]) {
    if (calls_with_string(*link, {"option"}) &&
        is_one_of((*link)[1].text,
                  {"start-snapshot-id", "snapshot-id", "as-of-timestamp", "start-timestamp"})) {
      return &(*link)[1];
    }
  }
  return nullptr;
}

}  // namespace

std::shared_ptr<const Reads> snapshot_reads(Inputs& inputs, const std::string& path) {
  return inputs.unit<Reads>(path, [&](Inputs& own) {
    Reads reads;
    const python::SyntaxTreePtr tree = python::parse_file(own, path);
    if (!tree || tree->root == nullptr) return reads;
    python::walk(*tree->root, [&](const Node& node) {
      const Node* option = calls_with_string(node, {"load", "table"}) ? snapshot_option(node) : nullptr;
      if (option != nullptr) reads.push_back({name_from_text(node[1].text), option->span});
      return true;
    });
    return reads;
  });
}

}  // namespace pipelint::warehouse
