#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"
#include "lang/sql/dialect_table.h"
#include "lang/sql/placeholder.h"
#include "lang/sql/tracer.h"
#include "lang/sql/words.h"

// Finds what a name in an expression stands for.
namespace pipelint::sql {
namespace {

// Keeps a name that could belong to any of a thousand tables from costing a thousand times over.
constexpr size_t kMostSearched = 64;

bool has_unknown_name(const Scope& scope) {
  return std::any_of(scope.bindings.begin(), scope.bindings.end(), [](const Binding& binding) {
    return has_placeholder(binding.name) || binding.source->kind == SourceKind::Unknown ||
           (binding.source->kind == SourceKind::Placeholder && binding.name.empty());
  });
}

// Postgres reads `t.f` as `f(t)` when there is no such column: `days.date`, of a series of timestamps.
bool may_be_function_of(const Binding& binding, std::string_view name) {
  const bool is_scalar = binding.source->kind == SourceKind::Function && binding.table->slots.size() == 1;
  return ((is_scalar && is_type_name(name)) || is_one_of(name, {"row_to_json", "to_json", "to_jsonb"})) &&
         !binding.table->has(name);
}

}  // namespace

bool Table::has(std::string_view name) const {
  return std::any_of(slots.begin(), slots.end(),
                     [&](const Slot& slot) { return is_same_word(slot.name, name); });
}

bool Table::is_closed() const {
  return !gap && std::ranges::none_of(slots, [](const Slot& slot) { return slot.name.empty(); });
}

bool Tracer::has_dotted_fields() const { return !dialects::kNoDottedFields.has(options_.dialect); }

// Whether the clause that is being traced can name the select's own items.
bool Tracer::sees_aliases(const Scope& scope) const {
  switch (scope.clause) {
    case Clause::Items: return !dialects::kNoAliasesInItems.has(options_.dialect);
    case Clause::Join:
    case Clause::Where: return !dialects::kNoAliasesInFilters.has(options_.dialect);
    case Clause::GroupBy: return !dialects::kNoAliasesInGroupBy.has(options_.dialect);
    case Clause::Having: return !dialects::kNoAliasesInHaving.has(options_.dialect);
    default: return true;
  }
}

// Whether an item other than the one being traced may give that name: a later alias, or a hole.
bool Tracer::may_be_alias(const Scope& scope, std::string_view name) const {
  const bool sees_later = scope.item == nullptr || !dialects::kNoLaterAliasesInItems.has(options_.dialect);
  const bool sees_any = sees_aliases(scope);
  return std::any_of(scope.items.begin(), scope.items.end(), [&](const SelectItem& item) {
    if (item.value == nullptr && item.star == nullptr) return true;  // it may even hold a FROM clause
    if (&item == scope.item || !sees_any || (!sees_later && &item > scope.item)) return false;
    return has_placeholder(item.alias.text) || equals_ignoring_case(item.alias.text, name);
  });
}

Slot Tracer::resolve(Names path, Range range, const Scope& scope) {
  const Slot unknown{.value = &unknown_};
  if (has_item(parameters_, lower(path[0].text))) return {.value = make({})};
  if (path.size() == 1) return resolve_name(path[0], range, scope);
  if (const std::optional<Slot> slot = resolve_qualified(path, range, scope)) return *slot;

  const bool is_sequence = is_one_of(lower(path.back().text), {"nextval", "currval"});
  const bool may_be_struct = has_dotted_fields() && is_in_reach(&scope, lower(path[0].text));
  if (!is_sequence && !may_be_struct && check_qualifier(path, scope)) return unknown;

  // A template's table may go by another name than we were told.
  for (const Scope* level = &scope; level != nullptr && !is_in_reach(&scope, lower(path[0].text));
       level = level->outer) {
    for (const Binding& binding : level->bindings) {
      const bool is_bare =
          binding.source->kind == SourceKind::Placeholder && binding.source->alias.text.empty();
      if (is_bare && path.size() == 2 && binding.table->has(lower(path[1].text)))
        return resolve_in({&binding, 1}, path[1], range);
    }
  }

  // A field of a struct; unless the first name is a table's, and only looks like none.
  if (is_sequence || !has_dotted_fields()) return unknown;
  for (const Scope* level = &scope; level != nullptr; level = level->outer) {
    if (has_unknown_name(*level) && !is_in_reach(&scope, lower(path[0].text))) return unknown;
  }
  return {.value = derive(resolve_name(path[0], path[0].range, scope).value)};
}

// table.column, schema.table.column or database.schema.table.column, and then any fields.
std::optional<Slot> Tracer::resolve_qualified(Names path, Range range, const Scope& scope) {
  constexpr size_t kMostQualifiers = 3;
  for (size_t i = 0; i < kMostQualifiers && i + 1 < path.size(); ++i) {
    const std::string_view name = lower(path[i + 1].text);
    const Binding* binding = find_binding(lower(path[i].text), scope, name);
    if (binding == nullptr || (i > 0 && !binding->source->alias.text.empty())) continue;
    const bool is_struct_too = has_dotted_fields() && !binding->table->gap &&
                               is_in_reach(&scope, lower(path[0].text)) && !binding->table->has(name);
    if (is_struct_too) return {};
    if (options_.dialect == Dialect::Postgres && may_be_function_of(*binding, name))
      return Slot{.value = &unknown_};
    const Slot slot = resolve_in({binding, 1}, path[i + 1], {range.begin, path[i + 1].range.end});
    if (binding->table->repeats_names) check_ambiguity({binding, 1}, path[i + 1], range);
    return i + 2 == path.size() ? slot : Slot{.value = derive(slot.value)};
  }
  return {};
}

Slot Tracer::resolve_name(const Name& name, Range range, const Scope& scope) {
  if (has_placeholder(name.text)) return {.value = &unknown_};
  Search search{lower(name.text)};
  bool may_be_certain = &name != keyword_;
  for (const Scope* level = &scope; level != nullptr; level = level->outer) {
    if (const std::optional<Slot> slot = find_slot(level->bindings, search, range)) {
      const bool may_repeat = level->bindings.size() > 1 || level->bindings[0].table->repeats_names;
      const size_t known = result_.faults.size();
      if (level == &scope && may_repeat && may_be_certain) check_ambiguity(scope.bindings, name, range);
      if (result_.faults.size() > known && !must_be_column(search.name, scope)) result_.faults.pop_back();
      return *slot;
    }
    if (const std::optional<Slot> slot = find_alias(*level, search)) return *slot;
    for (const Binding& binding : level->bindings) {
      if (binding.name == search.name && binding.table->rest != nullptr)
        return {.value = binding.table->rest};
    }
    may_be_certain = may_be_certain && spend(level->items.size()) && !may_be_alias(*level, search.name) &&
                     find_binding(search.name, *level) == nullptr;
    if (search.is_open()) {
      // It may also be an outer query's column, or a table's whole row.
      const bool may_be_other =
          is_in_reach(level->outer, search.name) || find_binding(search.name, *level) != nullptr;
      if (may_be_other) ++search.opaque;
      break;
    }
  }
  const size_t known = result_.unresolved.size();
  const Slot slot = settle(search, name, range, may_be_certain);
  if (result_.unresolved.size() > known) {
    result_.unresolved.back().is_alias = std::ranges::any_of(scope.items, [&](const SelectItem& item) {
      return &item != scope.item && equals_ignoring_case(item.alias.text, search.name);
    });
  }
  return slot;
}

Slot Tracer::resolve_in(std::span<const Binding> bindings, const Name& name, Range range) {
  if (has_placeholder(name.text)) return {.value = &unknown_};
  Search search{lower(name.text)};
  const std::optional<Slot> slot = find_slot(bindings, search, range);
  return slot ? *slot : settle(search, name, range, true);
}

std::optional<Slot> Tracer::find_slot(std::span<const Binding> bindings, Search& search, Range range) {
  for (const Binding& binding : bindings) {
    const Table& table = *binding.table;
    if (!spend(1 + table.slots.size() + table.passes.size())) return Slot{.value = &unknown_};
    for (const Slot& slot : table.slots) {
      search.unnamed = search.unnamed || slot.name.empty();
      if (!is_same_word(slot.name, search.name)) continue;
      for (const ValueOrigin& origin : slot.direct ? slot.value->origins : std::span<const ValueOrigin>()) {
        if (origin.flow == Flow::Same)
          result_.reads.edit().push_back({origin.relation, std::string(origin.column), locate(range)});
      }
      Slot found = slot;
      if (binding.nullable) found.value = or_null(slot.value);
      return found;
    }
  }
  for (const Binding& binding : bindings) {
    search.tables.push_back(binding.table);
    if (binding.table->opaque) {
      ++search.opaque;
      search.rest = binding.table->rest;
    }
    for (const Pass& pass : binding.table->passes) {
      if (!spend(pass.except.size()) || has_item(pass.except, search.name)) continue;
      search.passes.push_back(&pass);
      if (pass.open) search.open.push_back(&pass);
    }
  }
  return {};
}

// An earlier item of the same select. A column of that name in the FROM clause would come first.
std::optional<Slot> Tracer::find_alias(const Scope& scope, const Search& search) {
  if (scope.output == nullptr || !sees_aliases(scope) || !spend(scope.output->slots.size())) return {};
  const std::vector<Slot>& slots = scope.output->slots;
  const auto slot = std::find_if(slots.begin(), slots.end(),
                                 [&](const Slot& own) { return is_same_word(own.name, search.name); });
  if (slot == slots.end()) return {};
  if (!search.is_open()) return *slot;
  const auto origins = slot->value->origins;
  const bool is_column = std::any_of(origins.begin(), origins.end(),
                                     [&](const ValueOrigin& origin) { return origin.column == search.name; });
  if (is_column)
    return origins.size() == 1 && origins[0].flow == Flow::Same ? std::optional(*slot) : std::nullopt;
  Value value = *slot->value;
  value.bases = bases_of({slot->value});
  value.traced = false;
  return Slot{.value = make(value)};
}

bool Tracer::is_in_reach(const Scope* scope, std::string_view name) {
  for (; scope != nullptr; scope = scope->outer) {
    for (const Binding& binding : scope->bindings) {
      if (!spend(1 + binding.table->slots.size()) || binding.table->has(name)) return true;
    }
  }
  return false;
}

// No slot has the name: it is a column of an open relation, or cannot be placed, or does not exist.
Slot Tracer::settle(const Search& search, const Name& name, Range range, bool may_be_certain) {
  const std::vector<const Pass*>& open = search.open;
  if (opaque_depth_ > 0) return {.value = &unknown_};

  const bool is_hidden = search.name.starts_with('$');  // Trino's "$path"
  const bool is_column =
      may_be_certain && !search.unnamed && !is_hidden &&
      (name.quoted ? options_.dialect != Dialect::Unknown : !is_pseudo_column(search.name));
  // Warehouses differ on whether the case of letters beyond ASCII counts.
  const auto has_it_in_other_case = [&](const Table* table) {
    return std::ranges::any_of(
        table->slots, [&](const Slot& slot) { return equal_by_unicode_case(search.name, slot.name); });
  };
  const bool is_certain =
      is_column && !search.is_open() &&
      (is_ascii(search.name) || std::ranges::none_of(search.tables, has_it_in_other_case));
  const bool is_read = open.size() == 1 && search.opaque == 0 && !open[0]->optional;
  if (is_read)
    result_.reads.edit().push_back({open[0]->relation, std::string(search.name), locate(range), is_column});

  Unresolved unresolved{.column = std::string(search.name), .certain = is_certain, .quoted = name.quoted};
  for (const Pass* pass : search.passes) {
    const bool counts = (is_certain || !pass->optional) && !(is_read && pass->open);
    if (counts && unresolved.searched.size() < kMostSearched &&
        !has_item(unresolved.searched, pass->relation)) {
      unresolved.searched.push_back(pass->relation);
    }
  }
  if (is_certain) unresolved.similar = similar_names(search);
  if (is_certain || !unresolved.searched.empty()) {
    unresolved.span = locate(range);
    result_.unresolved.push_back(std::move(unresolved));
  }

  if (open.empty() && search.opaque == 1 && search.rest != nullptr) return {.value = search.rest};
  const bool is_union =
      std::all_of(open.begin(), open.end(), [](const Pass* pass) { return pass->optional; });
  if (open.empty() || search.opaque > 0 || !(is_read || is_union)) return {.value = make(unknown_)};
  Values values;
  for (const Pass* pass : open) values.push_back(relation_value(pass->relation, search.name));
  if (open[0]->mixed || is_union) values.push_back(&unknown_);
  return {.name = search.name, .value = unite(values), .direct = true};
}

std::vector<std::string> Tracer::similar_names(const Search& search) {
  std::vector<std::string> names;
  for (const Table* table : search.tables) {
    if (!spend_copies(table->slots.size())) return {};
    for (const Slot& slot : table->slots) names.emplace_back(slot.name);
  }
  return closest_names(search.name, names);
}

// Some warehouses let two tables share an alias, and then the column decides between them.
const Binding* Tracer::find_binding(std::string_view name, const Scope& scope, std::string_view column) {
  const std::optional<Placeholder> placeholder = read_placeholder(name);
  if (placeholder && placeholder->kind == PlaceholderKind::Relation) name = table_name(placeholder->number);
  if (name.empty()) return nullptr;
  const auto fit = [&](const Binding& binding) {
    return binding.table->has(column) ? 2 : binding.table->gap ? 1 : 0;
  };
  for (const Scope* level = &scope; level != nullptr && spend(level->bindings.size()); level = level->outer) {
    const Binding* best = nullptr;
    for (const Binding& binding : level->bindings) {
      if (binding.name == name && (best == nullptr || fit(binding) > fit(*best))) best = &binding;
    }
    if (best != nullptr) return best;
  }
  return nullptr;
}

std::string_view Tracer::table_name(uint32_t placeholder) {
  return options_.table_name_of ? lower(options_.table_name_of(placeholder)) : std::string_view();
}

// One value for each column of an open relation, so that a bound on it is seen wherever it is used.
const Value* Tracer::relation_value(RelationIndex relation, std::string_view column) {
  const Value*& value = relation_values_[{relation, column}];
  if (value == nullptr) value = make({.origins = {arena_.make<ValueOrigin>(relation, column), 1}});
  return value;
}

}  // namespace pipelint::sql
