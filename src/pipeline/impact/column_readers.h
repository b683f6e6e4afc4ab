// Lists all SQL, of any tool, that reads the columns of dbt's nodes.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lang/sql/lineage.h"

namespace pipelint::dbt {
struct Node;
}

namespace pipelint::graph {
struct Reader;
}

namespace pipelint {

struct Pipeline;

// SQL of any tool, with its tables tied to the dbt nodes that build them.
struct ColumnReader {
  std::string name;
  std::string subject;
  const dbt::Node* node = nullptr;  // if the SQL is a dbt node's
  std::shared_ptr<const sql::Lineage> lineage;
  std::vector<const dbt::Node*> producers;  // one for each of lineage->relations; null if no node builds it
  std::vector<const dbt::Node*> matched_by_name;  // those of them whose schema could not be compared
  const graph::Reader* statement = nullptr;       // if it is no node's
};

// dbt's enabled nodes, each project's in build order, and then the SQL of other tools.
std::vector<ColumnReader> column_readers(const Pipeline& pipeline);

}  // namespace pipelint
