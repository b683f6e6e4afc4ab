#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "lang/sql/checker.h"
#include "lang/sql/functions.h"
#include "lang/sql/spelling.h"

// Expressions that run, but cannot mean what they seem to.
namespace pipelint::sql {
namespace {

bool is_same_column(const Expr& a, const Expr& b) {
  const auto is_same = [](const Name& left, const Name& right) {
    return left.quoted == right.quoted &&
           (left.quoted ? left.text == right.text : equals_ignoring_case(left.text, right.text));
  };
  return a.kind == ExprKind::Column && b.kind == ExprKind::Column &&
         std::ranges::equal(a.path, b.path, is_same);
}

bool is_null(const Expr& value) {
  return value.kind == ExprKind::Literal && equals_ignoring_case(value.text, "null");
}

void mark_vacuous(Fault& fault, Range context) {
  fault.context = context;
  fault.is_refused = false;
  fault.is_universal = true;
}

}  // namespace

// `a != a` is left alone: it is the usual test for NaN.
void Checker::check_comparison(const Expr& test, Clause clause) {
  const Exprs sides = test.operands;
  if (sides.size() < 2) return;
  const auto say = [&](const Expr& column, std::string_view what, std::string_view help) {
    mark_vacuous(report(FaultKind::VacuousExpression, column.path.back().text, test.range,
                        fmt::format("`{}` {}", spelling(column), what), std::string(help)),
                 test.range);
  };
  const Spelling name(test.text);
  const bool compares = name.is_in({"<", ">", "<=", ">="}) ||
                        (name == "=" && (clause == Clause::Join || clause == Clause::Where));
  if (compares && is_same_column(*sides[0], *sides[1]))
    say(*sides[0], "is compared with itself", "one side probably means another table or column");
  if (name == "between" && sides.size() == 3 && is_same_column(*sides[1], *sides[2]))
    say(*sides[1], "is both bounds of `between`", "one bound probably means another column");
  if (name.is_in({"=", "!=", "<>"}) && sides[0]->kind == ExprKind::Column && is_null(*sides[1]))
    say(*sides[0], fmt::format("is compared with null by `{}`, which is never true", test.text),
        test.text == "=" ? "write `is null`" : "write `is not null`");
}

void Checker::check_default(const Expr& call) {
  if (call.operands.size() < 2 || !replaces_null(call.text) || call.is_qualified) return;
  const Expr& first = *call.operands[0];
  std::vector<const Expr*> columns;
  if (first.kind != ExprKind::Literal || is_null(first)) return;
  collect_columns(call, columns);
  if (columns.empty()) return;
  mark_vacuous(report(FaultKind::VacuousExpression, columns[0]->path.back().text, call.range,
                      fmt::format("`{}` starts with a constant, so it never gives `{}`", call.text,
                                  spelling(*columns[0])),
                      "put the default last"),
               call.range);
}

// A condition that relates two other tables was copied from their join. One that only tests a row of another
// table is a way to join conditionally.
void Checker::check_join(const Binding& joined) {
  const Source& source = *joined.source;
  const bool is_table = source.kind == SourceKind::Table || source.kind == SourceKind::Placeholder ||
                        (source.kind == SourceKind::Subquery && !source.is_lateral);
  std::vector<const Expr*> columns;
  if (!is_table || !collect_columns(*source.on, columns)) return;
  const Binding* first = nullptr;
  bool relates = false;
  for (const Expr* column : columns) {
    const Binding* owner = owner_of(*column).binding;
    if (owner == nullptr || owner > &joined || owner->name == joined.name) return;
    relates = relates || (first != nullptr && owner != first);
    first = owner;
  }
  if (!relates) return;
  const std::string name = joined.name.empty() ? "the table that it joins" : fmt::format("`{}`", joined.name);
  mark_vacuous(
      report(FaultKind::VacuousExpression, joined.name, source.on->range,
             fmt::format("a join's condition names no column of {}, so it matches all of its rows or none",
                         name),
             "one of these names probably means the joined table"),
      source.on->range);
}

}  // namespace pipelint::sql
