#include <algorithm>

#include "base/text.h"
#include "lang/sql/dialect_table.h"
#include "lang/sql/placeholder.h"
#include "lang/sql/tracer.h"

namespace pipelint::sql {

void Tracer::bind_sources(std::span<const Source> sources, Scope& scope) {
  const size_t first = scope.bindings.size();
  for (const Source& source : sources) {
    const size_t joined = scope.bindings.size();
    if (!spend(joined)) return;
    bind_source(source, scope);
    scope.clause = Clause::Join;
    if (source.on != nullptr) trace_filter(*source.on, scope, source.join == JoinKind::Inner);
    scope.clause = Clause::From;
    for (const Name& name : source.using_columns) trace_using(name, scope, joined);
    for (size_t i = first; i < scope.bindings.size(); ++i) {
      const JoinKind makes_null = i < joined ? JoinKind::Right : JoinKind::Left;
      if (source.join == makes_null || source.join == JoinKind::Full) scope.bindings[i].nullable = true;
    }
  }
}

void Tracer::bind_source(const Source& source, Scope& scope) {
  const bool is_plain_group = source.kind == SourceKind::Group && source.alias.text.empty() &&
                              source.using_columns.empty() && !source.natural;
  if (is_plain_group) {
    bind_sources(source.inner, scope);
    return;
  }
  const Table* table = source_table(source, scope);
  if (!source.column_aliases.empty() && source.kind != SourceKind::Function) {
    table = keep(renamed(*table, source.column_aliases));
  }
  std::string_view name = lower(source.alias.text);
  const bool is_pivot = source.kind == SourceKind::Pivot || source.kind == SourceKind::Unpivot;
  if (name.empty() && is_pivot) name = lower(source.inner[0].alias.text);
  const Source& named = is_pivot ? source.inner[0] : source;
  if (name.empty() && !named.path.empty()) name = lower(named.path.back().text);
  if (name.empty() && named.kind == SourceKind::Placeholder) name = table_name(named.number);
  const Binding binding{name, table, &source};
  check_binding(binding, scope);
  scope.bindings.push_back(binding);
}

const Table* Tracer::source_table(const Source& source, const Scope& scope) {
  switch (source.kind) {
    case SourceKind::Unknown: break;
    case SourceKind::Table: return named_table(source, scope);
    case SourceKind::Placeholder:
      return relation_table({.placeholder = source.number, .span = locate(source.range)});
    case SourceKind::Subquery: return keep(trace_query(*source.query, &scope));
    case SourceKind::Function: return keep(function_table(source, scope));
    case SourceKind::Pivot:
    case SourceKind::Unpivot: return keep(pivot_table(source, scope));
    case SourceKind::Group: {
      Scope inner{.outer = &scope};
      bind_sources(source.inner, inner);
      return keep(joined_table(inner.bindings));
    }
  }
  return keep(unknown_table(source.range));
}

const Table* Tracer::named_table(const Source& source, const Scope& scope) {
  const Names path = source.path;
  if (path.size() == 1) {
    const std::vector<CteBinding*>& namesakes = ctes_in_reach_[lower(path[0].text)];
    for (auto cte = namesakes.rbegin(); cte != namesakes.rend(); ++cte) {
      if ((*cte)->table == nullptr) continue;
      note_use(**cte);
      (*cte)->is_named = true;
      return (*cte)->table;
    }
    const std::vector<CteBinding*>& holes = ctes_in_reach_[{}];
    if (!holes.empty()) return holes.back()->table;
    if (has_placeholder(path[0].text)) return keep(unknown_table(source.range));
    if (opaque_depth_ == 0) bare_tables_.push_back({path[0], current_cte_});
  }
  // BigQuery and Redshift unnest `orders.items` where `orders` is a table in reach.
  const bool unnests = dialects::kUnnestsPaths.has(options_.dialect);
  if (unnests && path.size() > 1 && find_binding(lower(path[0].text), scope) != nullptr) {
    ++opaque_depth_;
    const Value* array = resolve(path, source.range, scope).value;
    --opaque_depth_;
    return keep(element_table(source, derive(array), false));
  }
  Relation relation{.span = locate(source.range)};
  for (const Name& part : path) relation.name.emplace_back(part.text);
  return relation_table(std::move(relation));
}

const Table* Tracer::relation_table(Relation relation) {
  const Table*& known = relation_tables_[{relation.placeholder, to_lower(join(relation.name, "."))}];
  if (known != nullptr) return known;
  const auto index = static_cast<RelationIndex>(result_.relations.size());
  const Lineage* lineage = options_.columns_of ? options_.columns_of(relation) : nullptr;
  result_.relations.push_back(std::move(relation));
  if (lineage != nullptr && !spend_copies(2 * lineage->columns.size())) lineage = nullptr;

  const bool is_open = lineage == nullptr || !lineage->complete();
  Table table{.passes = {{.relation = index, .open = is_open}}, .is_relation = true};
  if (is_open) table.gap = Gap{.kind = Gap::Kind::OpenRelation, .relation = index};
  if (lineage != nullptr) {
    table.slots.reserve(lineage->columns.size());
    for (const Column& column : lineage->columns) {
      const Value* value = make({.origins = {arena_.make<ValueOrigin>(index, column.name), 1},
                                 .type = column.type,
                                 .constant = column.constant,
                                 .never_null = column.never_null,
                                 .surrogate_key = column.surrogate_key,
                                 .truncated_time = column.truncated_time});
      table.slots.push_back({.name = column.name,
                             .value = value,
                             .spelling = {column.spelling, {}, column.quoted},
                             .direct = true});
    }
  }
  known = keep(std::move(table));
  return known;
}

void Tracer::trace_using(const Name& name, const Scope& scope, size_t first_joined) {
  const std::span<const Binding> all = scope.bindings;
  if (first_joined == 0 || first_joined == all.size()) return;
  const Value* left = resolve_in(all.first(first_joined), name, name.range).value;
  const Value* right = resolve_in(all.subspan(first_joined), name, name.range).value;
  note_join(*left, *right, name.range, all.back().source->join == JoinKind::Inner);
}

}  // namespace pipelint::sql
