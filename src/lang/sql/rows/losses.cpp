#include <algorithm>

#include "base/text.h"
#include "lang/sql/rows/rows.h"

// Finds the steps at which a query may drop rows.
namespace pipelint::sql {
namespace {

struct ReadColumn {
  const Step* table = nullptr;
  std::string name;
};

class LossSearch {
 public:
  LossSearch(Plan& plan, Inquiry& inquiry) : plan_(plan), inquiry_(inquiry) {}

  // The key is empty for a step that it does not come from.
  void search(Step& step, std::string_view key) {
    if (!inquiry_.spend()) return;
    if (step.kind == Step::Kind::Unknown) inquiry_.met_unknown = true;
    if (step.kind == Step::Kind::Table) losses.needed.push_back({step.table, std::string(key)});
    for (const Range range : step.subtractions) losses.filters.push_back({range});
    for (size_t i = 0; step.kind == Step::Kind::Union && i < step.inputs.size(); ++i)
      search(*step.inputs[i].step, key.empty() ? "" : plan_.name_in_branch(step, i, key));
    if (step.kind == Step::Kind::Select) search_select(step, key.empty() ? nullptr : plan_.output(step, key));
  }

  Losses losses;

 private:
  void search_select(Step& step, const Expr* key) {
    losses.drops_repeats = losses.drops_repeats || gathers_rows(*step.select);
    losses.has_inner_join =
        losses.has_inner_join || std::ranges::count(step.inputs, false, &StepInput::is_optional) > 1;
    for (const Condition& condition : step.conditions) {
      if (drops_keys(step, condition, key))
        losses.filters.push_back({condition.test->range, plan_.spelling(*condition.test)});
    }
    const Expr* copied = key != nullptr ? &without_casts(*key) : nullptr;
    const Referent* from =
        copied != nullptr && copied->kind == ExprKind::Column ? &plan_.referent(step, *copied) : nullptr;
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      const bool gives_key = from != nullptr && from->input == i;
      if (gives_key || !step.inputs[i].is_optional)
        search(*step.inputs[i].step, gives_key ? from->column : "");
    }
  }

  bool drops_keys(Step& step, const Condition& condition, const Expr* key) {
    const Expr& test = *condition.test;
    if (condition.clause == Condition::Clause::OuterJoin) return false;
    const auto varies = [](const Expr* value) {
      return any_part(*value, [](const Expr& part) { return part.kind == ExprKind::Column; });
    };
    const bool is_join = test.operands.size() > 1 && std::ranges::all_of(test.operands, varies) &&
                         (condition.clause == Condition::Clause::InnerJoin ||
                          (is_operator(test, "=") && step.inputs.size() > 1));
    if (is_join) return false;
    if (reads_rank(step, test)) {
      losses.drops_repeats = true;
      return key != nullptr && ranks_across_keys(step, test, *key);
    }
    if (is_operator(test, "is not null") && key != nullptr) {
      const Hash tested = plan_.identity(step, *test.operands[0]);
      if (any_part(*key, [&](const Expr& part) { return plan_.identity(step, part) == tested; }))
        return false;
    }
    return any_part(test, [](const Expr& part) {
      return part.kind != ExprKind::Literal && part.kind != ExprKind::Operator;
    });
  }

  // One row for each `email` leaves out some values of `id`.
  bool ranks_across_keys(Step& step, const Expr& value, const Expr& key) {
    const Expr& column = without_casts(key);
    if (column.kind != ExprKind::Column || !inquiry_.spend()) return false;
    return any_part(value, [&](const Expr& part) {
      if (part.is_windowed) return is_partitioned_by_others(step, part, column);
      if (part.kind != ExprKind::Column) return false;
      const Referent& rank = plan_.referent(step, part);
      if (rank.alias_of != nullptr) return ranks_across_keys(step, *rank.alias_of, column);
      const Referent& own = plan_.referent(step, column);
      Step* input = rank.input && rank.input == own.input ? step.inputs[*rank.input].step : nullptr;
      if (input == nullptr || input->kind != Step::Kind::Select) return false;
      const Expr* inner_rank = plan_.output(*input, rank.column);
      const Expr* inner_key = plan_.output(*input, own.column);
      return inner_rank != nullptr && inner_key != nullptr &&
             ranks_across_keys(*input, *inner_rank, *inner_key);
    });
  }

  // A column that is computed, or is another table's, may well be the key in another form.
  bool is_partitioned_by_others(Step& step, const Expr& window, const Expr& column) {
    const std::optional<ReadColumn> key = read_column(step, column);
    if (!key || window.partition_keys.value_or(0) == 0) return false;
    return std::ranges::all_of(window.controls.first(*window.partition_keys), [&](const Expr* part) {
      const std::optional<ReadColumn> other = read_column(step, *part);
      return other && other->table == key->table && other->name != key->name;
    });
  }

  std::optional<ReadColumn> read_column(Step& step, const Expr& value) {
    const Expr& column = without_casts(value);
    if (column.kind != ExprKind::Column || is_unseen(column) || !inquiry_.spend()) return std::nullopt;
    const Referent& referent = plan_.referent(step, column);
    if (referent.alias_of != nullptr) return read_column(step, *referent.alias_of);
    if (!referent.input) return std::nullopt;
    Step& input = *step.inputs[*referent.input].step;
    if (input.kind == Step::Kind::Table) return ReadColumn{&input, referent.column};
    const Expr* item = input.kind == Step::Kind::Select ? plan_.output(input, referent.column) : nullptr;
    return item != nullptr ? read_column(input, *item) : std::nullopt;
  }

  bool reads_rank(Step& step, const Expr& value) {
    return inquiry_.spend() && any_part(value, [&](const Expr& part) {
             if (part.kind != ExprKind::Column) return part.is_windowed;
             const Referent& referent = plan_.referent(step, part);
             if (referent.alias_of != nullptr && reads_rank(step, *referent.alias_of)) return true;
             Step* input = referent.input ? step.inputs[*referent.input].step : nullptr;
             const Expr* item = input != nullptr && input->kind == Step::Kind::Select
                                    ? plan_.output(*input, referent.column)
                                    : nullptr;
             return item != nullptr && reads_rank(*input, *item);
           });
  }

  Plan& plan_;
  Inquiry& inquiry_;
};

}  // namespace

Losses losses_of(Plan& plan, std::string_view key, Inquiry& inquiry) {
  LossSearch search(plan, inquiry);
  search.search(plan.result(), key);
  return std::move(search.losses);
}

}  // namespace pipelint::sql
