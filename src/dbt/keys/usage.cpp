#include "dbt/keys/usage.h"

#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "dbt/columns/columns.h"
#include "dbt/keys/entity.h"
#include "dbt/keys/relatives.h"

namespace pipelint::dbt {
namespace {

bool has_word(std::string_view path, std::initializer_list<std::string_view> wanted) {
  return std::ranges::any_of(split(path, '/'), [&](std::string_view name) {
    return std::ranges::any_of(words_of(name),
                               [&](const std::string& word) { return is_one_of(word, wanted); });
  });
}

bool is_on_the_way(const Node& node) {
  const std::initializer_list<std::string_view> layers{
      "base",   "bronze",  "int", "intermediate", "landing", "prep", "raw",
      "silver", "sources", "src", "stage",        "staging", "stg"};
  return has_word(node.name, layers) || has_word(node.folder, layers);
}

bool is_exposed(const Node& node) {
  const auto reads_it = [&](const Consumer& consumer) {
    return std::ranges::any_of(consumer.refs, [&](const Ref& ref) { return ref.node == &node; });
  };
  return access_of(node) == Access::Public || std::ranges::any_of(node.project->exposures, reads_it) ||
         std::ranges::any_of(node.project->semantic_models, reads_it);
}

bool joins_on(const Node& reader, const NodeColumn& column) {
  const auto is_it = [&](const sql::JoinSide& side) {
    return reader.columns->upstream[side.relation] == column.node && side.column == column.column;
  };
  return reader.columns && std::ranges::any_of(reader.columns->lineage->joins, [&](const sql::Join& join) {
           return is_it(join.left) || is_it(join.right);
         });
}

}  // namespace

bool is_established(const Project& project) {
  constexpr size_t kSmallProject = 30;
  return project.nodes.size() > kSmallProject;
}

bool is_fixture(const Project& project) {
  return has_word(project.folder, {"example", "examples", "fixture", "fixtures", "test", "testing", "tests"});
}

bool is_mart(const Node& node) {
  return is_one_of(ModelName(node.name).layer, {"dim", "fct", "gold", "mart", "mrt"}) ||
         has_word(node.folder, {"gold", "mart", "marts", "reports", "reporting"});
}

bool is_placeholder(const Node& node) {
  const auto reads_no_table = [](const Node* model) {
    return model->kind == NodeKind::Model && model->columns && model->columns->complete() &&
           model->columns->lineage->relations.empty() &&
           std::ranges::all_of(model->columns->list(), &sql::Column::traced);
  };
  if (!is_established(*node.project)) return false;
  if (node.parents.empty()) return reads_no_table(&node);
  return node.columns && node.sources.empty() && std::ranges::all_of(node.parents, reads_no_table);
}

bool is_dead_end(const Node& node) {
  if (node.kind != NodeKind::Model || !is_established(*node.project) || is_mart(node)) return false;
  const auto is_reader = [&](const Node* child) {
    return is_refable(child->kind) && std::ranges::any_of(child->refs, [&](const Ref& ref) {
             return ref.node == &node && !is_commented_out(*child, ref.call->span);
           });
  };
  return is_on_the_way(node) && std::ranges::none_of(node.children, is_reader) && !is_exposed(node);
}

StringSet find_untested_folders(const Project& project) {
  StringMap<bool> is_tested;
  size_t models = 0;
  size_t tested = 0;
  for (const Node& node : project.nodes) {
    if (!needs_key_tests(node)) continue;
    ++models;
    tested += node.tests.empty() ? 0 : 1;
    is_tested[std::string(paths::parent(node.path()))] |= !node.tests.empty();
  }
  StringSet untested;
  if (!is_established(project) || 2 * tested < models) return untested;
  for (const auto& [folder, has_tests] : is_tested) {
    if (!has_tests) untested.insert(folder);
  }
  return untested;
}

bool is_joined_on(const NodeColumn& column) {
  return std::ranges::any_of(copies_downstream(column), [](const NodeColumn& copy) {
    return std::ranges::any_of(copy.node->children,
                               [&](const Node* child) { return joins_on(*child, copy); });
  });
}

}  // namespace pipelint::dbt
