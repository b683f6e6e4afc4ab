#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "lang/sql/checker.h"
#include "lang/sql/dialect_table.h"
#include "lang/sql/functions.h"
#include "lang/sql/placeholder.h"

// Holds a grouped select to its keys. Warehouses differ on which expressions are the same, so a column that
// a key is computed from is refused only where it stands alone.
namespace pipelint::sql {
namespace {

template <class Test>
const Expr* find_part(const Expr& expression, const Test& test) {
  if (expression.kind == ExprKind::Unknown) return nullptr;
  if (test(expression)) return &expression;
  for (const Exprs parts : {expression.operands, expression.controls}) {
    for (const Expr* part : parts) {
      if (const Expr* found = find_part(*part, test)) return found;
    }
  }
  return nullptr;
}

// Whether its arguments are those of one row. A function that we do not know may be an aggregate.
bool keeps_rows(const Expr& call) {
  if (call.is_windowed || call.text.empty()) return true;
  return !call.is_qualified && call.controls.empty() &&
         (is_scalar(call.text) || is_one_of(call.text, {"extract", "substr", "substring", "trim"}));
}

}  // namespace

void Checker::check_grouping(Exprs order_by) {
  if (select_.hides_grouping) return;
  const auto has_aggregate = [](const SelectItem& item) {
    return item.value != nullptr && find_part(*item.value, aggregates) != nullptr;
  };
  // A subquery's aggregate may be the outer query's.
  const bool is_correlated = scope_.outer != nullptr && scope_.outer->clause != Clause::From;
  if (select_.group_by.empty() && (is_correlated || std::ranges::none_of(select_.items, has_aggregate)))
    return;

  Keys keys;
  for (const Expr* key : select_.group_by) {
    if (!add_key(*key, keys)) return;
  }
  for (const SelectItem& item : select_.items) {
    if (item.value == nullptr || !spend(keys.items.size()) || has_item(keys.items, &item)) continue;
    item_ = &item;
    check_grouped(*item.value, keys, true, !dialects::kNoAliasesInItems.has(dialect_));
  }
  item_ = nullptr;
  for (const Exprs list : {select_.having, select_.qualify, select_.group_by.empty() ? Exprs() : order_by}) {
    for (const Expr* expression : list) check_grouped(*expression, keys, false, true);
  }
}

// False if the keys cannot be told.
bool Checker::add_key(const Expr& key, Keys& keys) {
  if (key.kind == ExprKind::Literal) return add_position(key, keys);
  if (key.kind == ExprKind::Call && is_one_of(key.text, {"", "rollup", "cube"}))
    return std::ranges::all_of(key.operands, [&](const Expr* part) { return add_key(*part, keys); });
  std::vector<const Expr*> columns;
  if (!collect_columns(key, columns)) return false;
  add_grouped(key, keys);
  for (const Expr* column : columns) {
    const Name& name = column->path[0];
    if (has_placeholder(column->path.back().text) || equals_ignoring_case(name.text, "all")) return false;
    if (column->path.size() > 1) continue;
    if (!spend(select_.items.size())) return false;
    for (const SelectItem& item : select_.items) {
      if (item.value == nullptr) continue;
      // An item without an alias may still have that name.
      const bool is_unnamed = item.alias.text.empty() && item.value->kind != ExprKind::Column &&
                              find_part(*item.value, aggregates) == nullptr &&
                              owner_of(*column).kind != Owner::Kind::Own;
      if (!is_unnamed && !equals_ignoring_case(item.alias.text, name.text)) continue;
      keys.items.push_back(&item);
      add_grouped(*item.value, keys);
    }
  }
  return true;
}

bool Checker::add_position(const Expr& key, Keys& keys) {
  size_t position = 0;
  if (!std::ranges::all_of(key.text, is_digit)) return true;
  std::from_chars(key.text.data(), key.text.data() + key.text.size(), position);
  const auto is_many = [](const SelectItem& item) { return item.value == nullptr; };
  if (scope_.output->may_expand) return false;
  const std::span<const SelectItem> items = select_.items.first(std::min(position, select_.items.size()));
  if (!spend(items.size()) || std::ranges::any_of(items, is_many) || position == 0) return false;
  if (position > items.size()) {
    report(FaultKind::UngroupedColumn, key.text, key.range,
           fmt::format("`group by` names position {}, but the select has {}", position,
                       count_of(items.size(), "column")),
           "list only the positions of the keys");
    return false;
  }
  const SelectItem& item = items.back();
  const auto is_late = [](const Expr& part) { return part.is_windowed || aggregates(part); };
  if (const Expr* call = scope_.outer == nullptr || scope_.outer->clause == Clause::From
                             ? find_part(*item.value, is_late)
                             : nullptr) {
    Fault& fault = report(FaultKind::MisplacedAggregate, call->text, key.range,
                          fmt::format("`group by` names position {}, which holds the {} `{}`", position,
                                      call->is_windowed ? "window function" : "aggregate", call->text),
                          "list only the positions of the keys");
    fault.other = call->range;
    fault.other_label = fmt::format("in column {}", position);
    return false;
  }
  keys.items.push_back(&item);
  add_grouped(*item.value, keys);
  return true;
}

void Checker::add_grouped(const Expr& value, Keys& keys) {
  const size_t first = keys.parts.size();
  collect_columns(value, keys.parts);
  if (value.kind == ExprKind::Column) keys.columns.push_back(&value);
  // A key may be made of other items, through their aliases.
  for (size_t i = first, end = keys.parts.size(); i < end && spend(select_.items.size()); ++i) {
    for (const SelectItem& item : select_.items) {
      const Names path = keys.parts[i]->path;
      if (path.size() > 1 || item.value == nullptr || !equals_ignoring_case(item.alias.text, path[0].text))
        continue;
      if (dialects::kNoAliasesInItems.has(dialect_) || !spend(keys.items.size()) ||
          has_item(keys.items, &item))
        continue;
      keys.items.push_back(&item);
      collect_columns(*item.value, keys.parts);
      end = keys.parts.size();
    }
  }
}

bool Checker::is_alias(const Expr& column, const SelectItem* except) {
  if (!spend(select_.items.size())) return true;
  return std::ranges::any_of(select_.items, [&](const SelectItem& item) {
    return &item != except &&
           (equals_ignoring_case(item.alias.text, column.path[0].text) || has_placeholder(item.alias.text));
  });
}

// Whether to group by the key may be to group by the column, or by the struct or the row that holds it.
bool Checker::covers(const Expr& key, const Expr& column) {
  const std::string_view name = key.path.back().text;
  const auto is_key = [&](const Name& part) { return equals_ignoring_case(part.text, name); };
  if (std::ranges::none_of(column.path, is_key)) return false;
  if (key.path.size() != 2 || column.path.size() != 2) return true;
  const Binding* own = owner_of(column).binding;
  const Binding* keys = owner_of(key).binding;
  const auto merges = [](const Binding& binding) {
    return binding.source->natural || !binding.source->using_columns.empty();
  };
  return own == nullptr || keys == nullptr || own == keys || std::ranges::any_of(scope_.bindings, merges);
}

void Checker::check_grouped(const Expr& expression, const Keys& keys, bool is_whole_item, bool sees_aliases) {
  switch (expression.kind) {
    case ExprKind::Unknown:
    case ExprKind::Opaque:
    case ExprKind::Lambda: return;
    case ExprKind::Call:
      if (!keeps_rows(expression)) return;
      break;
    case ExprKind::Column: {
      const auto is_key = [&](const Expr* key) { return covers(*key, expression); };
      if (!spend(keys.parts.size()) || std::ranges::any_of(is_whole_item ? keys.columns : keys.parts, is_key))
        return;
      const bool is_bare = expression.path.size() == 1;
      if (is_bare && !is_whole_item && may_be_other_than_column(expression.path[0])) return;
      if (is_bare && sees_aliases &&
          (is_alias(expression, item_) ||
           (item_ == nullptr && scope_.output->has(to_lower(expression.path[0].text)))))
        return;
      if (const Owner owner = owner_of(expression); owner.kind == Owner::Kind::Own)
        report_ungrouped(expression, owner, keys);
      return;
    }
    default: break;
  }
  for (const Exprs parts : {expression.operands, expression.controls}) {
    for (const Expr* part : parts) check_grouped(*part, keys, false, sees_aliases);
  }
}

void Checker::report_ungrouped(const Expr& column, const Owner& owner, const Keys& keys) {
  // Postgres lets a table's primary key stand for all its columns.
  const auto may_have_key = [&](const Binding& binding) {
    if (!binding.table->is_relation || (owner.binding != nullptr && owner.binding != &binding)) return false;
    return std::ranges::any_of(keys.columns, [&](const Expr* key) {
      const Binding* of_key = owner_of(*key).binding;
      return of_key == nullptr || of_key == &binding;
    });
  };
  const auto keyed = dialects::kGroupsByPrimaryKey.has(dialect_)
                         ? std::ranges::find_if(scope_.bindings, may_have_key)
                         : scope_.bindings.end();
  if (keyed != scope_.bindings.end() && (owner.binding == nullptr || keyed->table->gap)) return;
  const bool has_keys = !select_.group_by.empty();
  Fault& fault = report(
      FaultKind::UngroupedColumn, column.path.back().text, column.range,
      has_keys ? fmt::format("`{}` is neither in `group by` nor in an aggregate", spelling(column))
               : fmt::format("`{}` stands beside an aggregate, and there is no `group by`", spelling(column)),
      "group by it, or put it in an aggregate such as `max`");
  fault.is_refused = keyed == scope_.bindings.end();
  if (!has_keys) return;
  fault.other = {select_.group_by.front()->range.begin, select_.group_by.back()->range.end};
  fault.other_label = "the keys";
}

}  // namespace pipelint::sql
