#include "dbt/keys/other_tests.h"

#include <algorithm>
#include <span>

#include "base/text.h"
#include "dbt/columns/columns.h"
#include "dbt/keys/trail.h"
#include "dbt/keys/usage.h"

namespace pipelint::dbt {
namespace {

bool speaks_of(std::string_view text, Check::Kind kind) {
  const std::string lower = to_lower(text);
  if (contains(lower, "primary_key")) return true;
  if (kind == Check::Kind::NotNull) return contains(lower, "not_null") || contains(lower, " is null");
  return contains(lower, "uniq") || contains(lower, "duplicat") || contains(lower, "having count(");
}

// A source or model with more readers than this is a hub, and what one of them tests says little.
constexpr size_t kMostSiblings = 32;

bool tests_not_null(const Node& node, std::string_view column, const OtherChecks& other_checks) {
  if (node.tests.empty() && node.constraints.empty()) return false;
  return is_covered(find_keys(node, other_checks).checks, Check::Kind::NotNull, column);
}

std::vector<std::string> copies_in(const Node& child, const Node& parent,
                                   const std::vector<std::string>& columns) {
  std::vector<std::string> copies;
  copies.reserve(columns.size());
  for (const std::string& column : columns) copies.push_back(copy_in(child, parent, column));
  return copies;
}

// Whether a key that the child tests is made of these columns of the parent, and of nothing else.
bool tests_unique(const Node& child, const Node& parent, const std::vector<std::string>& columns,
                  const OtherChecks& other_checks) {
  const NodeKeys found = find_keys(child, other_checks);
  const Key copy{.columns = copies_in(child, parent, columns)};
  if (!has_item(copy.columns, "") && is_tested_unique(child, found, copy)) return true;
  return std::ranges::any_of(found.keys, [&](const Key& key) {
    const sql::Column* column =
        key.evidence == Key::Evidence::UniqueTest ? sql_column(child, key.columns[0]) : nullptr;
    return column != nullptr && !column->origins.empty() &&
           std::ranges::all_of(column->origins, [&](const sql::Origin& origin) {
             return child.columns->upstream[origin.relation] == &parent && has_item(columns, origin.column);
           });
  });
}

// The other readers of the one source table that a node reads.
std::span<const Node* const> siblings_of(const Node& node) {
  if (node.sources.size() != 1 || node.sources[0]->children.size() > kMostSiblings) return {};
  return node.sources[0]->children;
}

// The column of a source that an output column is, at most cast; else empty.
std::string_view source_column(const Node& node, const sql::Column& column) {
  if (column.origins.size() != 1 || !is_passed_on(column.origins[0])) return {};
  const Ref* ref = ref_of(node, column.origins[0].relation);
  return ref != nullptr && ref->source != nullptr ? std::string_view(column.origins[0].column)
                                                  : std::string_view();
}

}  // namespace

const Node* child_that_tests_unique(const Node& node, const std::vector<std::string>& columns, Grain& grain,
                                    const OtherChecks& other_checks) {
  for (const Node* child : node.children) {
    if (child->kind != NodeKind::Model || child->tests.empty()) continue;
    if (tests_unique(*child, node, columns, other_checks) && grain.passes_every_row(*child, node))
      return child;
  }
  return nullptr;
}

bool is_unique_above_and_below(const Node& node, const std::string& column, const OtherChecks& other_checks) {
  const sql::Column* own = sql_column(node, column);
  const sql::Origin* origin = own != nullptr ? own->copy_of() : nullptr;
  const Node* parent = origin != nullptr ? node.columns->upstream[origin->relation] : nullptr;
  if (parent == nullptr || parent == &node ||
      !is_covered(find_keys(*parent, other_checks).checks, Check::Kind::Unique, origin->column))
    return false;
  return std::ranges::any_of(node.children, [&](const Node* child) {
    return child->kind == NodeKind::Model && tests_unique(*child, node, {column}, other_checks);
  });
}

const Node* relative_that_tests_not_null(const Node& node, const std::string& column,
                                         const OtherChecks& other_checks) {
  for (const Node* child : node.children) {
    const std::string copy = is_refable(child->kind) ? copy_in(*child, node, column) : "";
    if (!copy.empty() && tests_not_null(*child, copy, other_checks)) return child;
  }
  const sql::Column* own = sql_column(node, column);
  const std::string_view origin = own != nullptr ? source_column(node, *own) : column;
  for (const Node* sibling : siblings_of(node)) {
    if (origin.empty() || sibling == &node || sibling->sources.size() != 1 || !sibling->columns) continue;
    for (const sql::Column& other : sibling->columns->list()) {
      if (source_column(*sibling, other) == origin && tests_not_null(*sibling, other.name, other_checks))
        return sibling;
    }
  }
  return nullptr;
}

std::string own_test_of(const Node& node, Check::Kind kind, const std::vector<std::string>& columns) {
  for (const Test* test : node.tests) {
    std::vector<Check> known;
    add_test_checks({test}, known);
    const std::string column = to_lower(test->entry->column.value);
    if (known.empty() && test->enabled != Enabled::No && speaks_of(test->entry->name, kind) &&
        (column.empty() || has_item(columns, column)))
      return test->entry->name;
  }
  for (const Node* child : node.children) {
    if (child->kind != NodeKind::SingularTest || child->rendering == nullptr ||
        child->rendering->sql->empty())
      continue;
    const std::string text = to_lower(child->rendering->sql->front().text);
    const auto is_checked = [&](const std::string& column) {
      return contains(text, kind == Check::Kind::NotNull ? column + " is null" : column);
    };
    if ((speaks_of(child->name, kind) || speaks_of(text, kind)) && std::ranges::all_of(columns, is_checked))
      return child->name;
  }
  return {};
}

const Node* singular_test_of_reference(const NodeColumn& column, const Node& parent) {
  const auto is_parent = [&](const Node* read) {
    return read == &parent || has_item(read->parents, &parent);
  };
  for (const NodeColumn& copy : copies_downstream(column)) {
    for (const Node* test : copy.node->children) {
      if (test->kind != NodeKind::SingularTest || !test->is_enabled() || test->rendering == nullptr ||
          test->rendering->sql->empty())
        continue;
      const bool reads_parent = std::ranges::any_of(
          test->parents, [&](const Node* read) { return read != copy.node && is_parent(read); });
      if (reads_parent && contains(to_lower(test->rendering->sql->front().text), copy.column)) return test;
    }
  }
  return nullptr;
}

}  // namespace pipelint::dbt
