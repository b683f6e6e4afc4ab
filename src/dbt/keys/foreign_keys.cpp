#include "dbt/keys/foreign_keys.h"

#include <unordered_map>

#include "base/text.h"
#include "dbt/columns/columns.h"
#include "dbt/keys/descent.h"
#include "dbt/keys/entity.h"
#include "dbt/keys/trail.h"

namespace pipelint::dbt {
namespace {

using ForeignEvidence = ForeignKey::Evidence;

struct Parent {
  const Node* node = nullptr;
  std::string column;
};

std::vector<NodeKeys> keys_of_nodes(const Project& project, const OtherChecks& other_checks) {
  std::vector<NodeKeys> keys(project.nodes.size());
  for (const Node& node : project.nodes) {
    if (node.enabled != Enabled::No) keys[node.index] = find_keys(node, other_checks);
  }
  return keys;
}

// The output column that passes a relation's column on, or null.
const sql::Column* output_of(const sql::Lineage& lineage, const sql::JoinSide& side) {
  for (const sql::Column& column : lineage.columns) {
    if (!column.traced || column.origins.size() != 1) continue;
    const sql::Origin& origin = column.origins[0];
    if (origin.relation == side.relation && is_passed_on(origin) && origin.column == side.column)
      return &column;
  }
  return nullptr;
}

// In a `licenses` with both `id` and `license_id`, other models' `license_id` means the latter.
bool differs_from_id(const Node& node, std::string_view name) {
  const sql::Column* named = sql_column(node, name);
  const sql::Column* id = sql_column(node, "id");
  return named != nullptr && (id == nullptr || named->copy_of() == nullptr || named->origins != id->origins);
}

// A value that is read as it is from a source cannot be a key that the project makes by hashing.
bool is_raw_value_against_hash(const TrailPoint& column, const Parent& parent) {
  const sql::Column* key = sql_column(*parent.node, parent.column);
  const sql::Column* origin = sql_column(*column.root->node, column.root->column);
  if (key == nullptr || !key->surrogate_key) return false;
  return origin == nullptr || (!origin->surrogate_key &&
                               std::all_of(origin->origins.begin(), origin->origins.end(), is_passed_on));
}

bool takes_a_column_from(const sql::Lineage& lineage, sql::RelationIndex relation) {
  return !lineage.complete() ||
         std::any_of(lineage.columns.begin(), lineage.columns.end(), [&](const sql::Column& column) {
           const auto is_from_it = [&](const sql::Origin& origin) { return origin.relation == relation; };
           return std::any_of(column.origins.begin(), column.origins.end(), is_from_it);
         });
}

class Finder {
 public:
  Finder(const Project& project, const OtherChecks& other_checks)
      : project_(project),
        keys_(keys_of_nodes(project, other_checks)),
        trails_(project, keys_),
        descent_(project) {}

  std::vector<ForeignKey> find() {
    index_entities();
    for (const Node* node : project_.build_order) {
      if (!needs_key_tests(*node)) continue;
      add_constraints(*node);
      add_joins(*node);
      add_names(*node);
    }
    return std::move(found_);
  }

 private:
  const Key* declared_key(const Node& node, std::string_view column) const {
    const Key* key = keys_[node.index].key_on(column);
    return key != nullptr && key->is_declared() && node.is_enabled() && !node.is_broken ? key : nullptr;
  }

  bool is_primary_key(const Parent& parent) const {
    const NodeKeys& found = keys_[parent.node->index];
    const auto is_primary = [&](const Key& key) {
      return key.is(parent.column) && (key.evidence == Key::Evidence::UniqueTest ||
                                       key.evidence == Key::Evidence::PrimaryKeyConstraint);
    };
    const auto tests_primary = [&](const Check& check) {
      return check.test != nullptr && check.test->entry->name == "primary_key" &&
             check.covers(Check::Kind::Unique, parent.column);
    };
    return std::any_of(found.keys.begin(), found.keys.end(), is_primary) ||
           std::any_of(found.checks.begin(), found.checks.end(), tests_primary);
  }

  const TrailPoint* root_of(const Parent& parent) { return trails_.at(*parent.node, parent.column).root; }

  // Models that are named and keyed for a column are one entity if all are built from the first of
  // them, or take their key from one place. The first stands for the entity.
  void index_entities() {
    StringMap<std::vector<Parent>> members;
    for (const Node* node : project_.build_order) {
      if (!node->is_latest_version || keys_[node->index].keys.empty()) continue;
      for (const std::string& name : entity_id_names(node->name)) {
        const std::string column = declared_key(*node, name) != nullptr ? name : "id";
        if (declared_key(*node, column) == nullptr || (column == "id" && differs_from_id(*node, name)))
          continue;
        members[name].push_back({node, column});
      }
    }
    for (const auto& [name, models] : members) {
      const Parent& first = models.front();
      const auto belongs = [&](const Parent& model) {
        return descent_.is_downstream(*model.node, *first.node) || root_of(model) == root_of(first);
      };
      if (std::all_of(models.begin() + 1, models.end(), belongs)) entities_.emplace(name, first);
    }
  }

  Parent constraint_target(const Node& node, const Constraint& constraint) const {
    if (!constraint.to) return {};
    const Ref ref = resolve(project_, *node.package, *constraint.to);
    const Value* columns = constraint.properties.find("to_columns");
    if (ref.state != RefState::Found || ref.node == nullptr || columns == nullptr ||
        columns->items.size() != 1)
      return {};
    const auto column = column_name_in(columns->items[0].text);
    return column ? Parent{ref.node, *column} : Parent{};
  }

  void add_constraints(const Node& node) {
    for (const Constraint* constraint : node.constraints) {
      if (constraint->type.value != "foreign_key" || constraint->columns.size() != 1) continue;
      const std::string column = to_lower(constraint->columns[0].value);
      if (node.columns && node.columns->lacks(column)) continue;
      add(node, column, constraint_target(node, *constraint), ForeignEvidence::Constraint,
          constraint->type.span);
    }
  }

  void add_joins(const Node& node) {
    if (!node.columns) return;
    for (const sql::Join& join : node.columns->lineage->joins) {
      add_join(node, join.left, join.right, join);
      add_join(node, join.right, join.left, join);
    }
  }

  void add_join(const Node& node, const sql::JoinSide& own, const sql::JoinSide& other,
                const sql::Join& join) {
    const Node* joined = node.columns->upstream[other.relation];
    if (joined == nullptr || joined == &node || joined->project != &project_) return;
    if (declared_key(*joined, other.column) == nullptr) return;
    const sql::Column* column = output_of(*node.columns->lineage, own);
    if (column == nullptr) return;
    // The joined model may hold only some of the rows of the one that it takes its key from.
    const TrailPoint* key = &trails_.at(*joined, other.column);
    while (key->copies_of.size() == 1 &&
           declared_key(*key->copies_of[0]->node, key->copies_of[0]->column) != nullptr) {
      key = key->copies_of[0];
    }
    const Parent parent{key->node, std::string(key->column)};
    const bool is_tested = is_primary_key(parent) || is_primary_key({joined, other.column});
    const bool only_filters = join.is_inner &&
                              trails_.at(node, column->name).first == &trails_.at(node, column->name) &&
                              !takes_a_column_from(*node.columns->lineage, other.relation);
    const ForeignEvidence evidence = only_filters ? ForeignEvidence::FilteringJoin : ForeignEvidence::Join;
    add(node, column->name, parent, is_tested ? evidence : ForeignEvidence::JoinToUntestedKey, join.span);
  }

  void add_names(const Node& node) {
    if (entities_.empty() || !node.columns) return;
    for (const sql::Column& column : node.columns->list()) add_name(node, column.name);
    if (node.columns->complete()) return;
    for (const ColumnEntry* entry : node.column_entries) add_name(node, to_lower(entry->name.value));
  }

  void add_name(const Node& node, std::string_view column) {
    if (!column.ends_with("_id")) return;
    const auto entity = entities_.find(column);
    if (entity == entities_.end() || has_item(entity_id_names(node.name), column)) return;
    if (is_raw_value_against_hash(trails_.at(node, column), entity->second)) return;
    add(node, column, entity->second, ForeignEvidence::Name, {});
  }

  // The furthest model upstream that passes the column on, and that the parent is not built from.
  const TrailPoint* first_model(const TrailPoint& seen, const Node* parent) {
    if (parent == nullptr || !descent_.is_downstream(*parent, *seen.first->node)) return seen.first;
    const TrailPoint* first = nullptr;
    for (const TrailPoint* point = &seen; point != nullptr && !descent_.is_downstream(*parent, *point->node);
         point = point->previous) {
      if (needs_key_tests(*point->node)) first = point;
    }
    return first;
  }

  // A join further down says less about the first model: it may be meant for another branch of a union, or
  // be a look-up in another system.
  bool is_distant(const TrailPoint& joined, const TrailPoint& first, const Parent& parent) {
    if (joined.passes_union) return true;
    return descent_.common_source(*first.node, *parent.node) == nullptr &&
           descent_.common_source(*parent.node, *parent.node) != nullptr &&
           !has_item(entity_id_names(parent.node->name), joined.column);
  }

  void add(const Node& node, std::string_view column, const Parent& parent, ForeignEvidence evidence,
           Span span) {
    const TrailPoint& seen = trails_.at(node, column);
    // A key that is made from the column itself has every value that the column has.
    if (seen.settled || (parent.node != nullptr && root_of(parent) == seen.root)) return;
    const TrailPoint* first = first_model(seen, parent.node);
    if (first == nullptr) return;
    ForeignKey key{first->node, std::string(first->column), parent.node, parent.column, {}, evidence, span};
    key.seen_in = &node;
    key.seen_as = column;
    if (evidence == ForeignEvidence::Name)
      key.common_source = descent_.common_source(*first->node, *parent.node);
    if (key.common_source != nullptr) {
      const bool is_doubtful = parent.column == "id" && !is_primary_key(parent);
      key.evidence = is_doubtful ? ForeignEvidence::NameOfUntestedId : ForeignEvidence::NameAndSource;
    }
    if (evidence == ForeignEvidence::Join && first != &seen && is_distant(seen, *first, parent))
      key.evidence = ForeignEvidence::DistantJoin;
    const auto [place, is_new] = places_.emplace(first, found_.size());
    if (is_new) found_.emplace_back();
    if (is_new || key.evidence < found_[place->second].evidence)
      found_[place->second] = with_tests(std::move(key), *first);
  }

  ForeignKey with_tests(ForeignKey key, const TrailPoint& point) const {
    if (point.later_test != nullptr) key.later_test = point.later_test->span;
    if (const Key* parent_key =
            key.parent != nullptr ? declared_key(*key.parent, key.parent_column) : nullptr) {
      key.parent_key_span = parent_key->span;
    }
    key.disabled_test = find_disabled(keys_[key.node->index].checks, Check::Kind::Relationships, key.column);
    return key;
  }

  const Project& project_;
  std::vector<NodeKeys> keys_;
  Trails trails_;
  Descent descent_;
  StringMap<Parent> entities_;  // by the name of a column that points at one
  std::vector<ForeignKey> found_;
  std::unordered_map<const TrailPoint*, size_t> places_;
};

}  // namespace

std::vector<ForeignKey> find_untested_foreign_keys(const Project& project, const OtherChecks& other_checks) {
  return Finder(project, other_checks).find();
}

}  // namespace pipelint::dbt
