#include <algorithm>

#include "base/text.h"
#include "lang/sql/functions.h"
#include "lang/sql/rows/rows.h"

// Follows a column down to the tables, past the joins on its way.
namespace pipelint::sql {
namespace {

bool is_literal(const Expr* value) {
  const Expr& inner = without_casts(*value);
  return (is_operator(inner, "-") ? inner.operands[0] : &inner)->kind == ExprKind::Literal;
}

class SupplySearch {
 public:
  SupplySearch(Plan& plan, Inquiry& inquiry) : plan_(plan), inquiry_(inquiry) {}

  void follow_column(Step& step, std::string_view name, Supply& supply) {
    if (!inquiry_.spend()) return;
    if (step.kind == Step::Kind::Table) supply.copied.push_back({step.table, std::string(name)});
    for (size_t i = 0; step.kind == Step::Kind::Union && i < step.inputs.size(); ++i)
      follow_column(*step.inputs[i].step, plan_.name_in_branch(step, i, name), supply);
    const Expr* value = step.kind == Step::Kind::Select ? plan_.output(step, name) : nullptr;
    if (value == nullptr) return;
    supply.is_gathered = supply.is_gathered || gathers_rows(*step.select);
    add_matches(step, *value, supply);
    follow(step, *value, supply);
  }

  void follow(Step& step, const Expr& expression, Supply& supply) {
    const Expr& value = without_casts(expression);
    const bool chooses = value.kind == ExprKind::Case || is_call(value, "iff") || is_call(value, "if") ||
                         (value.kind == ExprKind::Call && replaces_null(value.text));
    if (value.kind == ExprKind::SurrogateKey) supply.has_hashes = true;
    if (is_operator(value, "+")) supply.has_placeholder = true;
    const auto is_null = [](const Expr* own) { return is_null_literal(without_casts(*own)); };
    const Expr* const alone = &value;
    for (const Expr* choice : chooses ? value.operands : Exprs(&alone, 1)) {
      if (is_literal(choice)) (is_null(choice) ? supply.has_own_nulls : supply.has_placeholder) = true;
    }
    if (chooses && value.operands.size() > 1 && is_made_up(without_casts(*value.operands.back())) &&
        !is_made_up(without_casts(*value.operands.front())))
      supply.has_placeholder = true;
    if (value.kind != ExprKind::Column || !inquiry_.spend()) return;
    const Referent& referent = plan_.referent(step, value);
    if (!referent.input) {
      if (referent.alias_of != nullptr) follow(step, *referent.alias_of, supply);
      return;
    }
    const StepInput& input = step.inputs[*referent.input];
    supply.is_padded = supply.is_padded || input.is_optional;
    follow_column(*input.step, referent.column, supply);
  }

 private:
  // As `country || ' - unknown'` is.
  static bool is_made_up(const Expr& value) {
    if (is_call(value, "md5") && value.operands.size() == 1) return is_literal(value.operands[0]);
    return (is_call(value, "concat") || is_operator(value, "||")) &&
           std::ranges::any_of(value.operands,
                               [](const Expr* part) { return part->kind == ExprKind::Literal; });
  }

  bool is_of_optional_input(Step& step, const Expr& value) {
    const Expr& inner = without_casts(value);
    const auto input = inner.kind == ExprKind::Column ? plan_.referent(step, inner).input : std::nullopt;
    return input && step.inputs[*input].is_optional;
  }

  void add_matches(Step& step, const Expr& value, Supply& supply) {
    for (const Condition& condition : step.conditions) {
      const Expr& test = *condition.test;
      if (!is_operator(test, "=")) continue;
      if (condition.clause == Condition::Clause::OuterJoin && !is_of_optional_input(step, value)) continue;
      for (const size_t side : {0, 1}) {
        if (!inquiry_.spend() || plan_.identity(step, *test.operands[side]) != plan_.identity(step, value))
          continue;
        Supply other;
        follow(step, *test.operands[1 - side], other);
        supply.matched.insert(supply.matched.end(), other.copied.begin(), other.copied.end());
      }
    }
  }

  Plan& plan_;
  Inquiry& inquiry_;
};

// The value of which the expression asks whether it is null; else null.
const Expr* null_tested(const Expr& expression) {
  const bool is_tested =
      is_operator(expression, "is null") || is_operator(expression, "is not null") ||
      (expression.kind == ExprKind::Call && (replaces_null(expression.text) || expression.text == "nvl2"));
  return is_tested && !expression.operands.empty() ? expression.operands[0] : nullptr;
}

std::vector<const Expr*> expressions_of(const Step& step) {
  std::vector<const Expr*> expressions;
  for (const SelectItem& item : step.select->items) {
    if (item.value != nullptr) expressions.push_back(item.value);
  }
  for (const Condition& condition : step.conditions) expressions.push_back(condition.test);
  return expressions;
}

}  // namespace

Supply supply_of(Plan& plan, std::string_view column, Inquiry& inquiry) {
  Supply supply;
  SupplySearch(plan, inquiry).follow_column(plan.result(), column, supply);
  return supply;
}

LookUp look_up_in(Plan& plan, uint32_t placeholder, std::string_view key, Inquiry& inquiry) {
  LookUp found;
  for (Step& step : plan.steps()) {
    if (step.kind != Step::Kind::Select) continue;
    const auto supply_from_table = [&](const Expr& value) {
      Supply supply;
      SupplySearch(plan, inquiry).follow(step, value, supply);
      std::erase_if(supply.copied, [&](const TableColumn& copied) { return copied.table != placeholder; });
      return supply;
    };
    const auto handles_miss = [&](const Expr& part) {
      const Expr* tested = null_tested(part);
      const Supply supply = tested != nullptr ? supply_from_table(*tested) : Supply{};
      if (supply.is_padded && !supply.copied.empty()) found.miss_handled = part.range;
      return found.miss_handled.has_value();
    };
    for (const Expr* expression : expressions_of(step)) any_part(*expression, handles_miss);

    const auto is_key = [&](const Expr* side) {
      const Supply supply = supply_from_table(*side);
      return !supply.copied.empty() && supply.copied[0].column == key;
    };
    for (size_t i = 0; i + 1 < step.conditions.size(); ++i) {
      const auto pair = std::span(step.conditions).subspan(i, 2);
      if (pair[1].clause == Condition::Clause::Filter || pair[0].input != pair[1].input) continue;
      found.has_more_conditions =
          found.has_more_conditions || std::ranges::any_of(pair, [&](const Condition& own) {
            return is_operator(*own.test, "=") && std::ranges::any_of(own.test->operands, is_key);
          });
    }
  }
  return found;
}

}  // namespace pipelint::sql
