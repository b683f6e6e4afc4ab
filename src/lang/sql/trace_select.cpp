#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "base/text.h"
#include "lang/sql/dialect_table.h"
#include "lang/sql/functions.h"
#include "lang/sql/placeholder.h"
#include "lang/sql/tracer.h"

namespace pipelint::sql {
namespace {

Slot* slot_named(Table& table, std::string_view name) {
  const auto found = std::find_if(table.slots.begin(), table.slots.end(),
                                  [&](const Slot& slot) { return slot.name == name; });
  return found == table.slots.end() ? nullptr : &*found;
}

bool is_plain_name(std::string_view text) { return std::all_of(text.begin(), text.end(), is_word_char); }

}  // namespace

Table Tracer::trace_select(const Select& select, Exprs order_by, const Scope* outer) {
  Scope scope{.outer = outer, .items = select.items};
  const Range around = std::exchange(context_, select.range);
  const size_t known_faults = result_.faults.size();
  bind_sources(select.from, scope);

  Table table;
  scope.clause = Clause::Items;
  scope.output = &table;
  for (const SelectItem& item : select.items) {
    scope.item = &item;
    if (item.star != nullptr) {
      append(table, expand_star(*item.star, item.range, scope));
    } else if (item.value == nullptr) {
      append(table, unknown_table(item.range));
    } else if (item.value->kind == ExprKind::Field && item.value->text == "*") {
      trace_value(*item.value, scope);
      append(table, unknown_table(item.range, Gap::Kind::Dynamic));
    } else {
      table.slots.push_back(trace_item(item, scope));
      // A template's loop over unknown items shows its body once.
      const bool may_repeat =
          has_hole_marker(sql_.substr(item.range.begin, item.range.end - item.range.begin));
      table.may_expand = table.may_expand || may_repeat ||
                         (item.value->kind == ExprKind::Call && returns_columns(item.value->text) &&
                          dialects::kItemsMayExpand.has(options_.dialect));
    }
    if (table.slots.size() > limits::kColumns)
      return {.gap = Gap{Gap::Kind::TooLarge, locate(item.range)}, .opaque = true};
  }
  scope.item = nullptr;
  scope.clause = Clause::Where;
  if (select.where != nullptr) trace_filter(*select.where, scope, true);
  for (const auto& [list, clause] : {std::pair{select.distinct_on, Clause::Other},
                                     {select.clauses, Clause::Other},
                                     {select.group_by, Clause::GroupBy},
                                     {select.having, Clause::Having},
                                     {select.qualify, Clause::Other}}) {
    scope.clause = clause;
    for (const Expr* condition : list) trace_filter(*condition, scope, true);
  }
  trace_values(order_by, scope);
  check_select(select, order_by, scope);
  for (size_t i = known_faults; select.is_guessed && i < result_.faults.size(); ++i)
    result_.faults[i].message.clear();
  table.may_expand = table.may_expand || select.is_guessed;
  context_ = around;
  return table;
}

Slot Tracer::trace_item(const SelectItem& item, const Scope& scope) {
  const Expr& expression = *item.value;
  const Name name = item.alias.text.empty() ? implicit_name(expression) : item.alias;
  if (expression.kind != ExprKind::Column) {
    Slot slot = named_slot(name, trace_value(expression, scope), item.range);
    const Expr* operand = &expression;
    while (operand->kind == ExprKind::Cast || operand->kind == ExprKind::TryCast)
      operand = operand->operands[0];
    if (operand->kind == ExprKind::Column) slot.renamed_from = lower(operand->path.back().text);
    return slot;
  }

  const Slot input = resolve(expression.path, expression.range, scope);
  Slot slot = named_slot(name, input.value, item.range);
  if (const std::string_view old_name = lower(expression.path.back().text); old_name != slot.name) {
    slot.renamed_from = old_name;
  } else if (!input.direct && input.definition.end > 0) {
    slot.definition = input.definition;
    slot.renamed_from = input.renamed_from;
  }
  return slot;
}

// What the warehouse calls an item without an alias. Most make up a name, which stays unknown.
Name Tracer::implicit_name(const Expr& expression) const {
  const bool is_postgres = options_.dialect == Dialect::Postgres;
  switch (expression.kind) {
    case ExprKind::Column: return expression.path.back();
    case ExprKind::Field:
      if (options_.dialect == Dialect::Snowflake) break;
      return {expression.text, expression.range};
    case ExprKind::Cast: {
      if (dialects::kCastKeepsName.has(options_.dialect)) return implicit_name(*expression.operands[0]);
      break;
    }
    case ExprKind::Call:
      if (is_postgres && !is_one_of(expression.text, {"trim", "convert_timezone"})) {
        return {expression.text, expression.range};
      }
      break;
    default: break;
  }
  return {{}, expression.range};
}

Slot Tracer::named_slot(const Name& name, const Value* value, Range item) {
  return {has_placeholder(name.text) ? std::string_view() : lower(name.text), value, name, item, item};
}

Table Tracer::expand_star(const Star& star, Range range, const Scope& scope) {
  Table table = star_input(star, range, scope);
  for (Slot& slot : table.slots) {
    if (slot.item.end == 0) slot.item = slot.definition = range;
  }
  if (table.gap && table.gap->span.end == 0) table.gap->span = locate(range);
  if (star.relation != nullptr) {
    apply_star_placeholder(star, table);
    return table;
  }

  const Binding input{.table = &table};
  const auto read = [&](const Name& name) {
    if (has_placeholder(name.text)) table = unknown_table(name.range);
    return resolve_in({&input, 1}, name, name.range).value;
  };
  // The new slot takes the place of the old, if that is known.
  const auto put = [&](const Name& old_name, const Slot& slot) {
    const std::string_view name = lower(old_name.text);
    for (Pass& pass : table.passes) pass.except.push_back(name);
    Slot* old = slot_named(table, name);
    (old != nullptr ? *old : table.slots.emplace_back()) = slot;
  };
  for (const Name& name : star.except) {
    read(name);
    remove_column(table, lower(name.text));
  }
  for (const Aliased& replacement : star.replace) {
    const Value* value = trace_value(*replacement.value, scope);
    if (replacement.alias.text.empty()) continue;
    read(replacement.alias);
    put(replacement.alias,
        named_slot(replacement.alias, value, {replacement.value->range.begin, replacement.alias.range.end}));
  }
  for (const Aliased& renaming : star.rename) {
    if (renaming.value->kind != ExprKind::Column) return unknown_table(renaming.value->range);
    const Name& old_name = renaming.value->path.back();
    put(old_name,
        named_slot(renaming.alias, read(old_name), {old_name.range.begin, renaming.alias.range.end}));
  }
  return table;
}

Table Tracer::star_input(const Star& star, Range range, const Scope& scope) {
  if (star.relation != nullptr) {
    const Binding* binding =
        star.qualifier.empty() ? nullptr : find_binding(lower(star.qualifier[0].text), scope);
    const Names path = star.relation->path;
    const Binding* named = path.size() == 1 ? find_binding(lower(path[0].text), scope) : nullptr;
    Table table;
    append(table, named != nullptr ? *named->table : *source_table(*star.relation, scope),
           binding != nullptr && binding->nullable);
    // The columns are the relation's, but their values are whatever the FROM clause has under their names.
    for (Slot& slot : table.slots) {
      const auto inputs = binding != nullptr ? std::span(binding, 1) : std::span(scope.bindings);
      Search search{slot.name};
      const size_t reads = result_.reads->size();
      if (const std::optional<Slot> input = find_slot(inputs, search, range)) slot.value = input->value;
      result_.reads.edit().resize(reads);
    }
    return table;
  }
  if (star.qualifier.empty())
    return scope.bindings.empty() ? unknown_table(range) : joined_table(scope.bindings);
  if (const Binding* binding = find_binding(lower(star.qualifier.back().text), scope)) {
    Table table;
    append(table, *binding->table, binding->nullable);
    bool is_joined = false;
    for (const Binding& other : dialects::kUsingLeavesTables.has(options_.dialect)
                                    ? std::span(scope.bindings)
                                    : std::span<const Binding>()) {
      is_joined = &other == binding || (is_joined && !other.source->follows_comma);
      for (const Name& name : is_joined ? other.source->using_columns : Names()) {
        if (spend(table.slots.size())) remove_column(table, lower(name.text));
      }
    }
    return table;
  }
  // The fields of a struct.
  Table table = unknown_table(range, Gap::Kind::Dynamic);
  table.rest = derive(resolve(star.qualifier, range, scope).value);
  return table;
}

void Tracer::apply_star_placeholder(const Star& star, Table& table) {
  std::vector<std::string_view> names;
  for (const Name& name : star.except) {
    if (has_placeholder(name.text)) table = unknown_table(name.range);
    names.push_back(lower(name.text));
  }
  if (star.only) {
    std::erase_if(table.slots, [&](const Slot& slot) { return !has_item(names, slot.name); });
    if (table.slots.size() == names.size()) table.gap.reset();
  } else {
    for (const std::string_view name : names) remove_column(table, name);
  }
  if (!star.only && star.prefix.empty() && star.suffix.empty()) return;

  table.passes.clear();
  table.opaque = table.gap.has_value();
  for (Slot& slot : table.slots) {
    if (slot.name.empty()) continue;
    const std::string name = std::string(star.prefix).append(slot.spelling.text).append(star.suffix);
    const bool direct = slot.direct;
    slot = named_slot({arena_.copy_text(name), slot.item, !is_plain_name(name)}, slot.value, slot.item);
    slot.direct = direct;
  }
}

// What a bare `*` gives. A column that a join is USING comes once, and first.
Table Tracer::joined_table(std::span<const Binding> bindings) {
  Table table;
  for (const Binding& binding : bindings) {
    const Source& source = *binding.source;
    if (source.join == JoinKind::Semi) continue;
    table.may_merge = table.may_merge || source.kind == SourceKind::Unknown ||
                      std::ranges::any_of(source.using_columns,
                                          [](const Name& name) { return has_placeholder(name.text); });
    Table right;
    append(right, *binding.table, binding.nullable);
    std::vector<std::string_view> shared;
    for (const Name& name : source.using_columns) {
      if (has_placeholder(name.text)) append(right, unknown_table(name.range));
      shared.push_back(lower(name.text));
    }
    for (size_t i = 0; source.natural && i < table.slots.size() && spend(right.slots.size()); ++i) {
      if (slot_named(right, table.slots[i].name) != nullptr) shared.push_back(table.slots[i].name);
    }
    auto next = table.slots.begin();
    for (const std::string_view name : shared) {
      if (!spend_copies(table.slots.size() / 4)) break;
      Slot* left = slot_named(table, name);
      if (left == nullptr) continue;
      const Slot* other = slot_named(right, name);
      if (source.join == JoinKind::Right || source.join == JoinKind::Full) {
        left->value = unite({left->value, other != nullptr ? other->value : &unknown_});
      }
      const auto place = table.slots.begin() + (left - table.slots.data());
      if (place >= next) std::rotate(next++, place, place + 1);
      remove_column(right, name);
    }
    append(table, right);
  }
  return table;
}

void Tracer::append(Table& table, const Table& more, bool nullable) {
  if (!spend_copies(more.slots.size() + more.passes.size())) {
    table.gap = Gap{Gap::Kind::TooLarge};
    table.opaque = true;
    return;
  }
  const size_t first = table.slots.size();
  table.slots.insert(table.slots.end(), more.slots.begin(), more.slots.end());
  for (size_t i = first; nullable && i < table.slots.size(); ++i)
    table.slots[i].value = or_null(table.slots[i].value);
  for (const Pass& pass : more.passes) {
    if (spend_copies(pass.except.size())) table.passes.push_back(pass);
  }
  table.may_expand = table.may_expand || more.may_expand;
  table.may_merge = table.may_merge || more.may_merge;
  if (!more.gap) return;
  table.rest = table.gap ? nullptr : more.rest;
  table.opaque = table.opaque || more.opaque;
  if (!table.gap) table.gap = more.gap;
}

void Tracer::remove_column(Table& table, std::string_view name) {
  std::erase_if(table.slots, [&](const Slot& slot) { return slot.name == name; });
  for (Pass& pass : table.passes) pass.except.push_back(name);
}

}  // namespace pipelint::sql
