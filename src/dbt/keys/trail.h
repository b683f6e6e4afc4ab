// Follows a column upstream through the models that pass it on unchanged.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/hash.h"
#include "dbt/keys/keys.h"
#include "dbt/project.h"
#include "lang/sql/lineage.h"

namespace pipelint::dbt {

// A column of one node, with the upstream columns that it passes on unchanged.
struct TrailPoint {
  const Node* node = nullptr;
  std::string_view column;
  std::vector<TrailPoint*> copies_of;  // several for a union

  // It needs no relationships test: it is its model's own key, or here or upstream is tested, a constant, or
  // unknown.
  bool settled = false;
  bool is_key = false;        // of its own model
  bool is_key_copy = false;   // all its values are those of keys upstream
  bool passes_union = false;  // on its way from `first`, it is mixed with other columns

  TrailPoint* previous = nullptr;     // the first of `copies_of` that is not settled
  TrailPoint* first = nullptr;        // the furthest upstream along `previous` that needs key tests
  const TrailPoint* root = nullptr;   // where its values enter the project
  const Check* later_test = nullptr;  // a relationships test on a copy of it downstream

  // For a root that reads one column of a table outside the models: "table.column".
  std::string entry;
};

// Follows columns upstream, each once and only when asked for.
class Trails {
 public:
  // `keys` has an item for each node.
  Trails(const Project& project, const std::vector<const NodeKeys*>& keys);

  TrailPoint& at(const Node& node, std::string_view column);

 private:
  struct Slot {
    TrailPoint point;
    bool started = false;
    bool enters_here = false;  // some of its values come from no model
  };

  Slot& slot(const Node& node, std::string_view column);
  void link(Slot& own);
  void add_copy(Slot& own, sql::RelationIndex relation, std::string_view column);
  static void finish(Slot& own);
  std::vector<TrailPoint*> inputs_of(const TrailPoint& point);
  void mark_tested_ancestors(const Node& node);

  const std::vector<const NodeKeys*>& keys_;
  std::vector<StringMap<Slot>> slots_;
};

// What the child calls a column of the parent that it passes on; else empty.
std::string copy_in(const Node& child, const Node& parent, const std::string& column);

// Whether the value arrives as it was, but for its type.
inline bool is_passed_on(const sql::Origin& origin) { return origin.flow <= sql::Flow::Cast; }

}  // namespace pipelint::dbt
