#include "pipeline/column_readers.h"

#include <fmt/core.h>

#include "dbt/columns/columns.h"
#include "dbt/model.h"
#include "pipeline/pipeline.h"

namespace pipelint {
namespace {

const dbt::Node* producer_of(const Pipeline& pipeline, const dbt::Node& node, sql::RelationIndex relation) {
  const dbt::Ref* ref = ref_of(node, relation);
  if (ref != nullptr && ref->state == dbt::RefState::OtherProject) {
    return find_in_other_project(*pipeline.dbt, *ref->call).node;
  }
  return node.columns->upstream[relation];
}

ColumnReader node_reader(const Pipeline& pipeline, const dbt::Node& node) {
  ColumnReader reader{fmt::format("{} `{}`", kind_name(node.kind), display_name(node)), subject_of(node),
                      &node, node.columns->lineage};
  for (sql::RelationIndex i = 0; i < reader.lineage->relations.size(); ++i) {
    reader.producers.push_back(producer_of(pipeline, node, i));
  }
  return reader;
}

}  // namespace

std::vector<ColumnReader> column_readers(const Pipeline& pipeline) {
  std::vector<ColumnReader> readers;
  for (const auto& project : pipeline.dbt->projects) {
    for (const dbt::Node* node : project->build_order) {
      if (node->is_enabled() && node->kind != dbt::NodeKind::Analysis)
        readers.push_back(node_reader(pipeline, *node));
    }
  }
  return readers;
}

}  // namespace pipelint
