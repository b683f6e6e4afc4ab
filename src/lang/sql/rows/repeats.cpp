#include "lang/sql/rows/repeats.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "lang/sql/functions.h"

// The opposite of uniqueness.cpp, and so cautious the other way: a column counts as fixed as soon as anything
// reads it.
namespace pipelint::sql {
namespace {

using ColumnSet = std::set<std::string>;

// The way from the result down to a step.
struct Descent {
  ColumnSet tied;
  std::optional<ColumnSet> kept;
  Range range;
  bool is_joined = false;
};

// What the key and the conditions of a select read of one input.
struct InputUse {
  ColumnSet tied;
  bool gives_key = false;
  bool is_sought_in_vain = false;  // `where b.id is null`
};

std::string output_name(const SelectItem& item) {
  if (!item.alias.text.empty()) return to_lower(item.alias.text);
  const Expr& value = without_casts(*item.value);
  return value.kind == ExprKind::Column ? to_lower(value.path.back().text) : "";
}

bool hides_or_picks_rows(const Expr& part) {
  return is_unseen(part) || part.is_windowed || part.kind == ExprKind::Subquery ||
         part.kind == ExprKind::Star ||
         (part.kind == ExprKind::Call && (makes_fresh_value(part.text) || is_aggregate(part.text)));
}

bool is_period(const Expr& value) { return value.kind == ExprKind::Call && cuts_time(value.text); }

class MultiplierFinder {
 public:
  MultiplierFinder(Plan& plan, Inquiry& inquiry) : plan_(plan), inquiry_(inquiry) {}

  void visit(Step& step, const Descent& descent) {
    if (!inquiry_.spend() || !step.subtractions.empty()) return;
    if (step.kind == Step::Kind::Table && step.table)
      add(Multiplier::Kind::Table, descent).table = step.table;
    if (step.kind == Step::Kind::Function) visit_function(*step.source, descent);
    if (step.kind == Step::Kind::Union) visit_union(step, descent);
    if (step.kind == Step::Kind::Select) visit_select(step, descent);
  }

  std::vector<Multiplier> found;

 private:
  Multiplier& add(Multiplier::Kind kind, const Descent& descent) {
    Multiplier& added = found.emplace_back(Multiplier{.kind = kind,
                                                      .range = descent.range,
                                                      .tied = {descent.tied.begin(), descent.tied.end()},
                                                      .is_joined = descent.is_joined});
    if (descent.kept) added.kept.emplace(descent.kept->begin(), descent.kept->end());
    return added;
  }

  void visit_function(const Source& source, const Descent& descent) {
    const bool takes_apart = source.call->kind == ExprKind::Call &&
                             is_one_of(source.call->text, {"unnest", "flatten", "explode", "split_to_table"});
    if (takes_apart && descent.is_joined && descent.tied.empty() && !descent.kept)
      add(Multiplier::Kind::Elements, descent);
  }

  // A plan does not tell UNION from UNION ALL, so rows stay apart only by what the branch hands on.
  void visit_union(Step& step, const Descent& descent) {
    for (size_t at = 0; at < step.inputs.size(); ++at) {
      Step& branch = *step.inputs[at].step;
      Descent next{{}, ColumnSet(), descent.range, descent.is_joined};
      for (const std::string& name : descent.tied) next.tied.insert(plan_.name_in_branch(step, at, name));
      if (branch.kind != Step::Kind::Select) continue;
      if (descent.kept) {
        for (const std::string& name : *descent.kept) next.kept->insert(plan_.name_in_branch(step, at, name));
      } else {
        next.kept = plain_outputs(*branch.select);
      }
      visit(branch, next);
    }
  }

  static ColumnSet plain_outputs(const Select& select) {
    ColumnSet names;
    for (const SelectItem& item : select.items) {
      if (item.value != nullptr && !aggregates(*item.value)) names.insert(output_name(item));
    }
    return names;
  }

  void visit_select(Step& step, const Descent& descent) {
    const Select& select = *step.select;
    const auto is_hole = [](const SelectItem& item) { return item.value == nullptr && item.star == nullptr; };
    const auto is_opaque = [](const StepInput& input) {
      return input.source->kind == SourceKind::Unknown || input.source->natural;
    };
    if (!select.distinct_on.empty() || std::ranges::any_of(select.items, is_hole) ||
        std::ranges::any_of(step.inputs, is_opaque))
      return;
    const std::optional<std::vector<InputUse>> uses = uses_of(step, descent.tied);
    if (!uses) return;
    std::optional<ColumnSet> kept = descent.kept;
    if (gathers_rows(select)) {
      kept = plain_outputs(select);
      if (descent.kept)
        std::erase_if(*kept, [&](const std::string& name) { return !descent.kept->contains(name); });
      if (!select.group_by.empty()) check_periods(step, descent, *kept);
    }
    for (size_t at = 0; at < step.inputs.size(); ++at) {
      const InputUse& use = (*uses)[at];
      if (use.is_sought_in_vain) continue;
      const bool is_joined = descent.is_joined || (step.inputs.size() > 1 && !use.gives_key);
      // The outermost join is the place to show.
      Descent next{use.tied, std::nullopt, descent.is_joined ? descent.range : step.inputs[at].source->range,
                   is_joined};
      if (kept) next.kept = copies_from(step, at, *kept);
      if (!next.kept || !next.kept->empty()) visit(*step.inputs[at].step, next);
    }
  }

  // Nothing when the key or a condition may tell the rows apart in a way that is not followed.
  std::optional<std::vector<InputUse>> uses_of(Step& step, const ColumnSet& tied) {
    std::vector<InputUse> uses(step.inputs.size());
    for (const std::string& name : tied) {
      const Expr* value = plan_.output(step, name);
      if (value == nullptr || !tie(step, *value, &InputUse::gives_key, uses)) return std::nullopt;
    }
    for (const Condition& condition : step.conditions) {
      const bool seeks_misses =
          condition.clause == Condition::Clause::Filter &&
          any_part(*condition.test, [](const Expr& part) { return is_operator(part, "is null"); });
      if (!tie(step, *condition.test, seeks_misses ? &InputUse::is_sought_in_vain : nullptr, uses))
        return std::nullopt;
    }
    return uses;
  }

  // Ties each column in the expression, and sets the flag, if any, for its input.
  bool tie(Step& step, const Expr& expression, bool InputUse::* flag, std::vector<InputUse>& uses) {
    std::vector<const Expr*> pending{&expression};
    const auto stops = [&](const Expr& part) {
      if (!inquiry_.spend() || hides_or_picks_rows(part)) return true;
      if (part.kind != ExprKind::Column) return false;
      const Referent& referent = plan_.referent(step, part);
      if (referent.alias_of != nullptr) pending.push_back(referent.alias_of);
      for (size_t at = 0; at < uses.size(); ++at) {
        // What a table function calls its columns is seldom known.
        const bool may_be_own =
            !referent.input || (part.path.size() == 1 && may_have(step.inputs[at], referent.column));
        if (referent.input != at && !may_be_own) continue;
        uses[at].tied.insert(referent.column);
        if (flag != nullptr) uses[at].*flag = true;
      }
      return false;
    };
    while (!pending.empty()) {
      const Expr* next = pending.back();
      pending.pop_back();
      if (any_part(*next, stops)) return false;
    }
    return true;
  }

  static bool may_have(const StepInput& input, std::string_view column) {
    return input.step->kind == Step::Kind::Function &&
           (input.name.empty() || is_one_of(column, {"value", "index", "key", "path", "seq", "col", "pos"}));
  }

  ColumnSet copies_from(Step& step, size_t input, const ColumnSet& outputs) {
    ColumnSet copied;
    for (const std::string& name : outputs) {
      const Expr* value = inquiry_.spend() ? plan_.output(step, name) : nullptr;
      if (value == nullptr || without_casts(*value).kind != ExprKind::Column) continue;
      const Referent& referent = plan_.referent(step, without_casts(*value));
      if (referent.input == input) copied.insert(referent.column);
    }
    return copied;
  }

  void check_periods(Step& step, const Descent& descent, const ColumnSet& kept) {
    const auto is_timed = [&](const std::string& name) {
      const Expr* value = plan_.output(step, name);
      return value == nullptr || any_part(*value, is_period);
    };
    if (descent.tied.empty() || std::ranges::any_of(descent.tied, is_timed)) return;
    for (const SelectItem& item : step.select->items) {
      if (item.value == nullptr || !is_period(without_casts(*item.value)) ||
          !kept.contains(output_name(item)) ||
          !any_part(*item.value, [](const Expr& part) { return part.kind == ExprKind::Column; }))
        continue;
      Multiplier& added = add(Multiplier::Kind::Periods, descent);
      added.period = output_name(item);
      if (!descent.is_joined) added.range = item.range;
      return;
    }
  }

  Plan& plan_;
  Inquiry& inquiry_;
};

}  // namespace

std::vector<Multiplier> find_multipliers(Plan& plan, const std::vector<std::string>& key, Inquiry& inquiry) {
  MultiplierFinder finder(plan, inquiry);
  finder.visit(plan.result(), {.tied = {key.begin(), key.end()}});
  return std::move(finder.found);
}

}  // namespace pipelint::sql
