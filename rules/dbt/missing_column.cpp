#include "rules/dbt/missing_column.h"

#include <fmt/core.h>

#include "base/text.h"
#include "dbt/columns/columns.h"
#include "dbt/node.h"

namespace pipelint::rules {
namespace {

const sql::Column* find_renamed(const dbt::Node& node, std::string_view old_name) {
  for (const sql::Column& column : node.columns->list()) {
    if (equals_ignoring_case(column.renamed_from, old_name)) return &column;
  }
  return nullptr;
}

}  // namespace

Label explain_missing(const dbt::Node& node, std::string_view column) {
  const std::string name = display_name(node);
  if (const sql::Column* renamed = find_renamed(node, column)) {
    return {renamed->definition, fmt::format("`{}` renames it to `{}`", name, renamed->spelling)};
  }
  const std::vector<sql::Column>& columns = node.columns->list();
  return {columns.empty() ? node.span : columns.front().item,
          fmt::format("`{}` has {}, starting here", name, count_of(columns.size(), "column"))};
}

std::string advise_on_missing(const dbt::Node& node, std::string_view column, std::string_view otherwise) {
  if (const sql::Column* renamed = find_renamed(node, column))
    return fmt::format("use `{}`", renamed->spelling);
  std::vector<std::string> names;
  names.reserve(node.columns->list().size());
  for (const sql::Column& own : node.columns->list()) names.push_back(own.name);
  return did_you_mean(to_lower(column), names).value_or(std::string(otherwise));
}

}  // namespace pipelint::rules
