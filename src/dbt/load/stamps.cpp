#include "dbt/columns/columns.h"
#include "dbt/load/link.h"
#include "dbt/render/macros.h"

// Units are immutable, so the address of a unit's result stands for all that it holds. That is sound
// between one analysis and the next, since the earlier keeps its results alive while the later makes its own.
namespace pipelint::dbt {
namespace {

struct Stamp {
  Hash hash = 0;

  void add(Hash value) { hash = hash_combine(hash, value); }
  void add(const void* address) { add(std::hash<const void*>()(address)); }
};

Stamp stamp_of_project(const Project& project) {
  Stamp stamp{hash_text(project.adapter.name)};
  for (const Package& package : project.packages) stamp.add(package.settings.get());
  for (const auto& file : project.macros->files()) {
    for (const Macro& macro : file->macros) {
      if (macro.name.starts_with("test_")) stamp.add(macro.hash);
    }
  }
  return stamp;
}

Hash stamp_of_node(const Node& node, Stamp stamp) {
  for (const void* unit :
       std::initializer_list<const void*>{node.package->settings.get(), node.rendering, node.entry,
                                          node.version_entry, node.columns->lineage.get()}) {
    stamp.add(unit);
  }
  stamp.add(hash_span(node.span));
  stamp.add(static_cast<Hash>(node.enabled) * 4 + (node.is_ignored ? 2 : 0) +
            (node.properties_complete ? 1 : 0));
  for (const Ref& ref : node.refs) {
    stamp.add(static_cast<Hash>(ref.state));
    if (ref.state == RefState::OtherProject) return 0;
    if (ref.source != nullptr) stamp.add(ref.source->entry);
    if (ref.state != RefState::Found || ref.node == nullptr || ref.node == &node) continue;
    if (ref.node->stamp == 0) return 0;  // also on a cycle
    stamp.add(ref.node->stamp);
  }
  for (const Test* test : node.tests) {
    for (const Ref& ref : test->refs) stamp.add(static_cast<Hash>(ref.state));
  }
  return stamp.hash;
}

}  // namespace

void stamp_nodes(Project& project) {
  const Stamp shared = stamp_of_project(project);
  for (const Node* node : project.build_order)
    project.nodes[node->index].stamp = stamp_of_node(*node, shared);
}

}  // namespace pipelint::dbt
