#include <algorithm>

#include "base/text.h"
#include "lang/sql/placeholder.h"
#include "lang/sql/rows/plan.h"

// What the names in a plan's expressions stand for.
namespace pipelint::sql {
namespace {

std::string_view item_name(const SelectItem& item) {
  if (!item.alias.text.empty() || item.value == nullptr) return item.alias.text;
  const Expr& value = without_casts(*item.value);
  return value.kind == ExprKind::Column ? value.path.back().text : std::string_view();
}

const SelectItem* item_named(const Select& select, std::string_view name) {
  const auto found = std::ranges::find_if(
      select.items, [&](const SelectItem& item) { return equals_ignoring_case(item_name(item), name); });
  return found == select.items.end() ? nullptr : &*found;
}

bool lists_name(Names names, std::string_view name) {
  return std::ranges::any_of(names, [&](const Name& own) { return equals_ignoring_case(own.text, name); });
}

bool passes(const Star& star, std::string_view name) {
  return star.prefix.empty() && star.suffix.empty() && lists_name(star.except, name) == star.only;
}

const Expr* replacement_in(const Star& star, std::string_view name) {
  for (const std::span<const Aliased> list : {star.replace, star.rename}) {
    for (const Aliased& entry : list) {
      if (equals_ignoring_case(entry.alias.text, name)) return entry.value;
    }
  }
  return nullptr;
}

bool lists_every_item(const Step& step) {
  return step.kind == Step::Kind::Select &&
         std::ranges::all_of(step.select->items,
                             [](const SelectItem& item) { return item.value != nullptr; });
}

}  // namespace

Presence Plan::has(Step& step, std::string_view name) {
  if (step.kind == Step::Kind::Table) return tables_.has_column(step.table, name);
  if (step.kind == Step::Kind::Union)
    return step.inputs.empty() ? Presence::Maybe : has(*step.inputs[0].step, name);
  if (step.kind == Step::Kind::Function) {
    const Source& source = *step.source;
    const bool is_named = lists_name(source.column_aliases, name) ||
                          equals_ignoring_case(source.alias.text, name) ||
                          equals_ignoring_case(source.position.text, name);
    return is_named ? Presence::Yes : Presence::Maybe;
  }
  if (step.kind != Step::Kind::Select) return Presence::Maybe;
  if (const auto known = step.presence.find(name); known != step.presence.end()) return known->second;

  Presence presence = item_named(*step.select, name) != nullptr ? Presence::Yes : Presence::No;
  for (const SelectItem& item : step.select->items) {
    if (presence == Presence::Yes || item.value != nullptr) continue;
    if (item.star == nullptr) {
      presence = Presence::Maybe;
    } else if (replacement_in(*item.star, name) != nullptr) {
      presence = Presence::Yes;
    } else if (passes(*item.star, name)) {
      const Names qualifier = item.star->qualifier;
      for (const StepInput& input : step.inputs) {
        if (qualifier.empty() || equals_ignoring_case(qualifier.back().text, input.name))
          presence = std::max(presence, has(*input.step, name));
      }
    }
  }
  return step.presence.emplace(name, presence).first->second;
}

// Of the first `count` inputs: the one that the qualifier names, the first that has the column, or the only
// one that may. A table function's columns are seldom known, so it comes last.
std::optional<size_t> Plan::input_with(Step& select, std::string_view name, Names qualifier, size_t count) {
  std::vector<size_t> tables;
  std::vector<size_t> functions;
  const bool is_qualified = !qualifier.empty() && !has_placeholder(qualifier.back().text);
  for (size_t i = 0; i < count; ++i) {
    const StepInput& input = select.inputs[i];
    if (is_qualified) {
      if (equals_ignoring_case(qualifier.back().text, input.name)) return i;
      continue;
    }
    const Names renamed = input.source->column_aliases;
    const bool is_listed = input.step->kind == Step::Kind::Values && !renamed.empty();
    const Presence presence = !is_listed                  ? has(*input.step, name)
                              : lists_name(renamed, name) ? Presence::Yes
                                                          : Presence::No;
    if (presence == Presence::Yes) return i;
    if (presence == Presence::Maybe)
      (input.step->kind == Step::Kind::Function ? functions : tables).push_back(i);
  }
  const std::vector<size_t>& likely = tables.empty() ? functions : tables;
  return likely.size() == 1 ? std::optional(likely[0]) : std::nullopt;
}

const Expr* Plan::column_of(Step& select, std::optional<size_t> input, std::string_view name, Range range) {
  Expr* column = arena_.make<Expr>(ExprKind::Column, range);
  column->path = {arena_.make<Name>(arena_.copy_text(name), range), 1};
  select.referents.emplace(column, Referent{input, std::string(name)});
  return column;
}

const Expr* Plan::output(Step& select, std::string_view name) {
  if (const auto known = select.outputs.find(name); known != select.outputs.end()) return known->second;
  const Expr* value = find_output(select, name);
  select.outputs.emplace(name, value);
  return value;
}

const Expr* Plan::find_output(Step& select, std::string_view name) {
  if (const SelectItem* item = item_named(*select.select, name)) return item->value;
  const Expr* possible = nullptr;
  for (const SelectItem& item : select.select->items) {
    if (item.star == nullptr) continue;
    if (const Expr* value = replacement_in(*item.star, name)) return value;
    if (!passes(*item.star, name)) continue;
    const auto input = input_with(select, name, item.star->qualifier, select.inputs.size());
    const Presence presence = input ? has(*select.inputs[*input].step, name) : Presence::No;
    if (presence == Presence::Yes) return column_of(select, input, name, item.range);
    if (presence == Presence::Maybe && possible == nullptr)
      possible = column_of(select, input, name, item.range);
  }
  return possible;
}

std::string Plan::name_in_branch(const Step& united, size_t branch, std::string_view name) const {
  const Step& first = *united.inputs[0].step;
  const Step& other = *united.inputs[branch].step;
  if (united.unites_by_name || !lists_every_item(first) || !lists_every_item(other)) return std::string(name);
  const SelectItem* item = item_named(*first.select, name);
  const size_t position = item != nullptr ? static_cast<size_t>(item - first.select->items.data()) : SIZE_MAX;
  return position < other.select->items.size() ? to_lower(item_name(other.select->items[position])) : "";
}

const Referent& Plan::referent(Step& select, const Expr& column) {
  if (const auto known = select.referents.find(&column); known != select.referents.end())
    return known->second;
  Referent found{.column = to_lower(column.path.back().text)};
  found.input =
      input_with(select, found.column, column.path.first(column.path.size() - 1), select.inputs.size());
  const SelectItem* item = column.path.size() == 1 ? item_named(*select.select, found.column) : nullptr;
  // Only an earlier item can be meant, so aliases never go round in a circle.
  if (item != nullptr && item->range.end <= column.range.begin) {
    const bool is_among_items = column.range.begin < select.select->items.back().range.end;
    const bool is_column =
        found.input && has(*select.inputs[*found.input].step, found.column) == Presence::Yes;
    if (!is_among_items || !is_column) found.alias_of = item->value;
  }
  return select.referents.emplace(&column, std::move(found)).first->second;
}

Hash Plan::identity(Step& select, const Expr& expression) {
  resolve_all(select, expression);
  return hash_of(&select, expression);
}

void Plan::resolve_all(Step& select, const Expr& expression) {
  any_part(expression, [&](const Expr& part) {
    if (part.kind == ExprKind::Column) referent(select, part);
    return false;
  });
}

Hash Plan::hash_of(const Step* select, const Expr& expression) const {
  const Expr& inner = without_casts(expression);
  if (inner.kind == ExprKind::Column) {
    const std::optional<size_t> input = select != nullptr ? select->referents.at(&inner).input : std::nullopt;
    return hash_combine(hash_text(to_lower(inner.path.back().text)), input ? *input + 1 : 0);
  }
  // The tree leaves out what tells two of these apart.
  if (inner.kind == ExprKind::Field || inner.kind == ExprKind::Subquery || inner.kind == ExprKind::Unknown ||
      inner.kind == ExprKind::Opaque) {
    std::string text = to_lower(sql_.substr(inner.range.begin, inner.range.end - inner.range.begin));
    std::erase_if(text, is_space);
    return hash_text(text);
  }
  Hash hash = hash_combine(static_cast<Hash>(inner.kind), hash_text(to_lower(inner.text)));
  for (const Name& sign : inner.kind == ExprKind::Operator ? inner.path : Names())
    hash = hash_combine(hash, hash_text(sign.text));
  for (const Exprs parts : {inner.operands, inner.controls}) {
    for (const Expr* part : parts) hash = hash_combine(hash, hash_of(select, *part));
  }
  return hash;
}

}  // namespace pipelint::sql
