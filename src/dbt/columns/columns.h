#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/finding.h"
#include "lang/sql/lineage.h"

namespace pipelint {
class Inputs;
}

namespace pipelint::dbt {

struct Node;
struct Repository;

// What is known of a node's columns from its SQL, or from a seed's header. YAML plays no part.
struct NodeColumns {
  NodeColumns();

  // Never null. It has a gap, and nothing else, for a source, a Python model or a node without SQL.
  // Spans lie in the node's own file: a macro's output is at its call. Columns come from rendering
  // with is_incremental() false; reads, unresolved names and `lower_bounded` from both renderings.
  std::shared_ptr<const sql::Lineage> lineage;

  // For each of lineage->relations, the model, snapshot, seed or source table that it is; the node
  // itself for `this`; null for a literal table name and for a ref that does not resolve.
  std::vector<const Node*> upstream;

  // Why the columns of a model or snapshot are not all known.
  std::vector<Unseen> unseen;

  const std::vector<sql::Column>& list() const { return lineage->columns; }
  bool complete() const { return lineage->complete(); }
  const sql::Column* find(std::string_view name) const { return lineage->find(name); }  // in any case

  // True only when the column certainly does not exist.
  bool lacks(std::string_view name) const { return complete() && find(name) == nullptr; }
};

// Fills in the columns of every enabled node of a linked repository. Each node's lineage is a unit,
// reused while its SQL and its parents' columns are unchanged.
void resolve_columns(Inputs& inputs, Repository& repository);

}  // namespace pipelint::dbt
