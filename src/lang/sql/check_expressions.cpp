#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/limits.h"
#include "base/text.h"
#include "lang/sql/checker.h"
#include "lang/sql/dialect_table.h"
#include "lang/sql/functions.h"
#include "lang/sql/placeholder.h"
#include "lang/sql/signatures.h"
#include "lang/sql/words.h"

// Walks a select's expressions, and checks where its aggregates and windows stand.
namespace pipelint::sql {
namespace {

std::string_view clause_name(Clause clause) {
  switch (clause) {
    case Clause::Join: return "a join's condition";
    case Clause::Where: return "`where`";
    case Clause::GroupBy: return "`group by`";
    case Clause::Having: return "`having`";
    default: return {};
  }
}

bool has_tables(const Scope* scope) {
  while (scope != nullptr && scope->bindings.empty()) scope = scope->outer;
  return scope != nullptr;
}

}  // namespace

void Checker::check(Exprs order_by) {
  for (const SelectItem& item : select_.items) {
    if (item.value != nullptr) check_expression(*item.value, {});
  }
  for (const Binding& binding : scope_.bindings) {
    if (binding.source->on == nullptr) continue;
    check_expression(*binding.source->on, {Clause::Join});
    check_join(binding);
  }
  if (select_.where != nullptr) check_expression(*select_.where, {Clause::Where});
  for (const auto& [list, clause] : {std::pair{select_.group_by, Clause::GroupBy},
                                     {select_.having, Clause::Having},
                                     {select_.qualify, Clause::Other},
                                     {select_.clauses, Clause::Other},
                                     {order_by, Clause::Other}}) {
    for (const Expr* expression : list) check_expression(*expression, {clause});
  }
  const auto is_misplaced = [](const Fault& fault) { return fault.kind == FaultKind::MisplacedAggregate; };
  if (std::ranges::none_of(faults, is_misplaced)) check_grouping(order_by);
}

bool Checker::spend(size_t steps) {
  steps_ += steps;
  return steps_ <= limits::kLineageSteps;
}

Fault& Checker::report(FaultKind kind, std::string_view name, Range range, std::string message,
                       std::string help) {
  return faults.emplace_back(Fault{.kind = kind,
                                   .name = to_lower(name),
                                   .message = std::move(message),
                                   .help = std::move(help),
                                   .range = range,
                                   .context = {select_.range.begin, std::max(select_.range.end, range.end)}});
}

std::string Checker::spelling(const Expr& column) const {
  const std::string_view text = sql_.substr(column.range.begin, column.range.end - column.range.begin);
  const bool is_plain = !has_placeholder(text) && text.find_first_of("\n`") == std::string_view::npos;
  return std::string(is_plain ? text : column.path.back().text);
}

bool Checker::may_be_other_than_column(const Name& name) const {
  if (name.quoted) return dialect_ == Dialect::Unknown;  // it may be a string
  const std::string word = to_lower(name.text);
  return is_pseudo_column(word) || is_argument_keyword(word);
}

Checker::Owner Checker::owner_of(const Expr& column) {
  const auto is_vague = [](const Name& name) { return has_placeholder(name.text); };
  if (std::ranges::any_of(column.path, is_vague)) return {};
  const std::string first = to_lower(column.path[0].text);
  for (const Scope* level = &scope_; level != nullptr && spend(level->bindings.size());
       level = level->outer) {
    const auto named = std::ranges::find(level->bindings, first, &Binding::name);
    if (named == level->bindings.end()) continue;
    if (column.path.size() == 1 && !named->table->has(first)) return {};  // a whole row, or an element
    if (column.path.size() == 1) break;
    return level == &scope_ ? Owner{Owner::Kind::Own, &*named} : Owner{Owner::Kind::Outer};
  }
  if (column.path.size() > 1) return {};

  Owner owner;
  size_t candidates = 0;
  bool is_open = false;
  for (const Binding& binding : scope_.bindings) {
    if (!spend(binding.table->slots.size())) return {};
    const bool has_it = binding.table->has(first);
    if (has_it) owner.kind = Owner::Kind::Own;
    if (!has_it && binding.table->is_closed()) continue;
    is_open = is_open || !has_it;
    owner.binding = ++candidates == 1 ? &binding : nullptr;
  }
  if (owner.kind == Owner::Kind::Own) return owner;
  if (may_be_other_than_column(column.path[0]) || is_alias(column, item_)) return {};
  if (has_tables(scope_.outer)) return {is_open ? Owner::Kind::Unknown : Owner::Kind::Outer};
  return is_open ? Owner{Owner::Kind::Own, owner.binding} : Owner{};
}

bool Checker::aggregates(const Expr& expression) {
  return expression.kind == ExprKind::Call && !expression.is_windowed && !expression.is_qualified &&
         !expression.precedes_hole && is_aggregate(expression.text);
}

// False if there may be others.
bool Checker::collect_columns(const Expr& expression, std::vector<const Expr*>& columns) {
  if (expression.kind == ExprKind::Column) columns.push_back(&expression);
  bool is_whole = !has_item(
      std::array{ExprKind::Unknown, ExprKind::Opaque, ExprKind::Subquery, ExprKind::Lambda, ExprKind::Star},
      expression.kind);
  for (const Exprs parts : {expression.operands, expression.controls}) {
    for (const Expr* part : parts) is_whole = collect_columns(*part, columns) && is_whole;
  }
  return is_whole;
}

void Checker::check_expression(const Expr& expression, Place place) {
  if (expression.kind == ExprKind::Unknown) return;
  if (expression.kind == ExprKind::Operator) check_comparison(expression, place.clause);
  if (expression.kind == ExprKind::Call && !expression.text.empty()) {
    std::optional<Fault> fault = find_call_fault(expression, dialect_);
    // A hole, even in quotes, may come from a loop that gives more arguments.
    if (fault &&
        !has_hole_marker(sql_.substr(expression.range.begin, expression.range.end - expression.range.begin)))
      faults.push_back(std::move(*fault));
    check_default(expression);
    if (expression.is_windowed) {
      check_window(expression, place);
      place = {.window = &expression};
    } else if (aggregates(expression)) {
      check_aggregate(expression, place);
      place = {.aggregate = &expression};
    }
  }
  for (const Exprs parts : {expression.operands, expression.controls}) {
    for (const Expr* part : parts) check_expression(*part, place);
  }
}

void Checker::check_aggregate(const Expr& call, const Place& place) {
  const bool is_early =
      place.clause == Clause::Join || place.clause == Clause::Where || place.clause == Clause::GroupBy;
  // In a subquery, an aggregate of the outer query's columns alone is that query's.
  if (has_tables(scope_.outer)) {
    std::vector<const Expr*> columns;
    const bool is_whole = collect_columns(call, columns);
    if (!spend(columns.size())) return;
    const auto is = [&](Owner::Kind kind) {
      return [this, kind](const Expr* column) { return owner_of(*column).kind == kind; };
    };
    if (!columns.empty() && std::ranges::none_of(columns, is(Owner::Kind::Own))) {
      if (is_whole && std::ranges::all_of(columns, is(Owner::Kind::Outer)))
        check_outer_aggregate(call, columns);
      return;
    }
  }
  if (place.aggregate != nullptr) {
    report(FaultKind::MisplacedAggregate, call.text, call.range,
           fmt::format("the aggregate `{}` is inside the aggregate `{}`", call.text, place.aggregate->text),
           "compute the inner one in a CTE, or give the outer one a window")
        .context = place.aggregate->range;
  } else if (is_early) {
    report(FaultKind::MisplacedAggregate, call.text, call.range,
           fmt::format("the aggregate `{}` is in {}", call.text, clause_name(place.clause)),
           place.clause == Clause::GroupBy ? "remove it from the keys"
                                           : "filter in `having`, or compute it in a subquery");
  }
}

void Checker::check_outer_aggregate(const Expr& call, const std::vector<const Expr*>& columns) {
  const Scope& outer = *scope_.outer;
  const bool is_in_filter = outer.clause == Clause::Where || outer.clause == Clause::Join;
  if (!is_in_filter || has_tables(outer.outer) || scope_.bindings.empty()) return;
  const Expr& column = *columns[0];
  if (column.path.size() == 1) return strays.push_back(&column);
  Fault& fault = report(
      FaultKind::MisplacedAggregate, call.text, call.range,
      fmt::format("`{}` reads only the outer query's `{}`, so it is an aggregate in that query's filter",
                  call.text, spelling(column)),
      "name a column of the subquery's own table");
  fault.is_refused = dialects::kNoOuterAggregateInFilter.has(dialect_);
}

void Checker::check_window(const Expr& call, const Place& place) {
  const Expr* around = place.aggregate != nullptr                 ? place.aggregate
                       : dialects::kNoNestedWindows.has(dialect_) ? place.window
                                                                  : nullptr;
  if (around != nullptr) {
    report(FaultKind::MisplacedAggregate, call.text, call.range,
           fmt::format("the window function `{}` is inside `{}`", call.text, around->text),
           "compute it in a CTE first")
        .context = around->range;
    return;
  }
  if (clause_name(place.clause).empty()) return;
  if (place.clause == Clause::Having && !dialects::kNoWindowInHaving.has(dialect_)) return;
  report(FaultKind::MisplacedAggregate, call.text, call.range,
         fmt::format("the window function `{}` is in {}", call.text, clause_name(place.clause)),
         "compute it in a CTE first, or filter in `qualify`");
}

}  // namespace pipelint::sql
