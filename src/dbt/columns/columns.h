// The columns of dbt's nodes, resolved in the order of their refs.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/hash.h"
#include "lang/sql/lineage.h"

namespace pipelint {
class Inputs;
}

namespace pipelint::dbt {

struct Node;
struct Project;
struct Ref;

// What is known of a node's columns from its SQL, or from a seed's header. YAML plays no part.
struct NodeColumns {
  // Never null. It has a gap, and nothing else, for a Python model, and a node that is disabled or broken.
  // Spans lie in the node's own file: a macro's output is at its call. Columns come from rendering
  // with is_incremental() false; reads, unresolved names and `lower_bounded` from both renderings.
  std::shared_ptr<const sql::Lineage> lineage;

  // For each of lineage->relations, the model, snapshot or seed of this project that it is; the node
  // itself for `this`; else null. ref_of() tells more.
  std::vector<const Node*> upstream;

  Hash identity = 0;  // of its SQL, and of the names and columns of what that reads

  const std::vector<sql::Column>& list() const { return lineage->columns; }
  bool complete() const { return lineage->complete(); }
  const sql::Column* find(std::string_view name) const { return lineage->find(name); }  // in any case

  // True only when the column certainly does not exist.
  bool lacks(std::string_view name) const { return complete() && find(name) == nullptr; }
};

// The table's own name, without its schema.
std::string_view table_name(const Ref& ref);

// A warehouse whose SQL we know only in part may have a word of its own that looks like a column.
bool has_foreign_sql(const Project& project);

// The ref(), source() or `this` that one of a node's relations is; null for a literal table name.
const Ref* ref_of(const Node& node, sql::RelationIndex relation);

// Gives every node of a linked project its columns, and says in Project::unseen why a model's are not
// all known. Each node's lineage is a unit, reused while its SQL and its parents' columns are unchanged.
void resolve_columns(Inputs& inputs, Project& project);

}  // namespace pipelint::dbt
