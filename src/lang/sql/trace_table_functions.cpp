#include <algorithm>

#include "base/text.h"
#include "lang/sql/dialect_table.h"
#include "lang/sql/lexer.h"
#include "lang/sql/placeholder.h"
#include "lang/sql/tracer.h"
#include "lang/sql/words.h"

// Tables that a FROM clause computes: UNNEST, FLATTEN and their kin, PIVOT and UNPIVOT.
namespace pipelint::sql {
namespace {

// The columns of a function that always gives the same, between spaces.
std::optional<std::string_view> fixed_columns(std::string_view function, Dialect dialect) {
  if (function == "flatten") return "seq key path index value this";
  if (is_one_of(function, {"split_to_table", "strtok_split_to_table"})) return "seq index value";
  if (function == "generator") return "";
  if (dialect != Dialect::Postgres || !function.starts_with("json")) return {};
  if (function.ends_with("_each") || function.ends_with("_each_text")) return "key value";
  if (contains(function, "_array_elements")) return "value";
  return {};
}

bool gives_scalars(const Expr& expression) {
  static const WordSet functions(
      "generate_series generate_array generate_date_array generate_timestamp_array sequence split "
      "string_to_array regexp_split_to_table regexp_split_to_array regexp_extract_all json_extract_array "
      "json_query_array json_value_array json_extract_string_array jsonb_object_keys json_object_keys");
  if (expression.kind != ExprKind::Call) return false;
  if (expression.text == "unnest")
    return expression.operands.size() == 1 && gives_scalars(*expression.operands[0]);
  const bool is_list = expression.text.empty() && !expression.operands.empty();
  return functions.contains(expression.text) ||
         (is_list && expression.operands[0]->kind == ExprKind::Literal);
}

// Every column that an expression names; nothing if part of it is not understood.
bool collect_names(const Expr& expression, std::vector<Name>& names) {
  if (expression.kind == ExprKind::Column) names.push_back(expression.path.back());
  const auto collect = [&](const Expr* part) { return collect_names(*part, names); };
  const bool is_known = expression.kind != ExprKind::Unknown &&
                        (expression.kind != ExprKind::Column || !has_placeholder(names.back().text));
  return is_known && std::all_of(expression.operands.begin(), expression.operands.end(), collect) &&
         std::all_of(expression.controls.begin(), expression.controls.end(), collect);
}

// The name of the column that a PIVOT makes for one entry and one aggregate; empty if it is not known.
std::string pivoted_name(const Aliased& entry, const Aliased& aggregate, size_t aggregates, Dialect dialect) {
  std::string name(entry.alias.text);
  const bool names_by_text = dialects::kPivotNamesByText.has(dialect);
  const std::string_view literal = entry.value->kind == ExprKind::Literal ? entry.value->text : "";
  if (name.empty() && names_by_text && unquoted(literal) != literal) name = unquoted(literal);
  const bool is_integer = !literal.empty() && std::all_of(literal.begin(), literal.end(), is_digit);
  if (name.empty() && is_integer && dialect == Dialect::BigQuery)
    name.append(aggregate.alias.text.empty() ? "_" : "").append(literal);
  if (name.empty() || (aggregate.alias.text.empty() && aggregates == 1)) return name;
  if (dialect != Dialect::BigQuery || aggregate.alias.text.empty()) return {};
  return std::string(aggregate.alias.text) + "_" + name;
}

}  // namespace

Table Tracer::function_table(const Source& source, const Scope& scope) {
  const Expr& call = *source.call;
  static const WordSet generators(
      "unnest explode explode_outer posexplode posexplode_outer inline stack json_tuple");
  const std::optional<std::string_view> fixed = fixed_columns(call.text, options_.dialect);
  const bool is_known = fixed || generators.contains(call.text) || gives_scalars(call);

  // The arguments of any other function may be tables, or keywords of its own.
  opaque_depth_ += is_known ? 0 : 1;
  Value value = combine(trace_values(call.operands, scope), Flow::Derived);
  opaque_depth_ -= is_known ? 0 : 1;
  value.constant = false;
  value.traced = value.traced && is_known;
  const Value* element = make(value);

  Table table;
  if (fixed) {
    for (const std::string_view name : split(*fixed, ' ')) {
      if (!name.empty()) table.slots.push_back(named_slot({name, source.range}, element, source.range));
    }
  } else if (source.column_aliases.empty()) {
    table = element_table(source, element, gives_scalars(call));
  } else {
    // Postgres lets the names of the last columns be left out.
    const bool names_all = is_known && (options_.dialect != Dialect::Postgres || call.operands.size() <= 1 ||
                                        call.text != "unnest");
    if (!names_all) table = unknown_table(source.range, Gap::Kind::Dynamic);
    for (const Name& name : source.column_aliases) {
      if (has_placeholder(name.text)) append(table, unknown_table(name.range));
      table.slots.push_back(named_slot(name, element, name.range));
    }
    if (table.slots.size() > 1) return table;
  }
  if (!source.position.text.empty())
    table.slots.push_back(named_slot(source.position, make({}), source.position.range));
  return fixed ? renamed(std::move(table), source.column_aliases) : table;
}

// The elements of an array, where the alias names the element. A struct's fields are columns too.
Table Tracer::element_table(const Source& source, const Value* element, bool is_scalar) {
  const bool alias_is_column = dialects::kAliasNamesElement.has(options_.dialect);
  if (is_scalar && alias_is_column && !source.alias.text.empty()) {
    return {.slots = {named_slot(source.alias, element, source.alias.range)}};
  }
  Table table = unknown_table(source.range, Gap::Kind::Dynamic);
  table.rest = element;
  return table;
}

Table Tracer::pivot_table(const Source& source, const Scope& scope) {
  Scope input{.outer = &scope};
  bind_sources(source.inner, input);
  // After a join, some warehouses pivot the whole of it.
  if (!scope.bindings.empty()) return unknown_table(source.range, Gap::Kind::Dynamic);

  const Pivot& pivot = *source.pivot;
  const bool is_pivot = source.kind == SourceKind::Pivot;
  std::vector<Name> consumed;
  bool is_known = true;
  for (const Aliased& part : is_pivot ? pivot.values : pivot.entries)
    is_known &= collect_names(*part.value, consumed);
  for (const Expr* key : is_pivot ? pivot.keys : Exprs{}) is_known &= collect_names(*key, consumed);
  if (!is_known || consumed.empty()) return unknown_table(source.range, Gap::Kind::Dynamic);

  Table table = joined_table(input.bindings);
  for (const Name& name : consumed) {
    if (spend(table.slots.size())) remove_column(table, lower(name.text));
  }
  if (is_pivot) {
    add_pivoted(source, input, table);
  } else {
    add_unpivoted(source, input, table);
  }
  return table;
}

void Tracer::add_pivoted(const Source& source, const Scope& input, Table& table) {
  const Pivot& pivot = *source.pivot;
  const Values keys = trace_values(pivot.keys, input);
  Values values;
  for (const Aliased& aggregate : pivot.values) {
    values.push_back(make(combine({trace_value(*aggregate.value, input)}, Flow::Derived, keys)));
  }
  if (pivot.entries.empty()) append(table, unknown_table(source.range, Gap::Kind::Dynamic));
  for (const Aliased& entry : pivot.entries) {
    if (!spend_copies(values.size())) return;
    if (entry.value->kind == ExprKind::Unknown) append(table, unknown_table(entry.value->range));
    for (size_t i = 0; i < values.size(); ++i) {
      const std::string name = pivoted_name(entry, pivot.values[i], values.size(), options_.dialect);
      table.slots.push_back(
          named_slot({arena_.copy_text(name), entry.value->range}, values[i], entry.value->range));
    }
  }
}

void Tracer::add_unpivoted(const Source& source, const Scope& input, Table& table) {
  const Pivot& pivot = *source.pivot;
  Values inputs;
  for (const Aliased& entry : pivot.entries) inputs.push_back(trace_value(*entry.value, input));
  std::vector<Name> keys;
  std::vector<Name> values;
  bool is_known = !pivot.keys.empty() && collect_names(*pivot.keys[0], keys);
  for (const Aliased& value : pivot.values) is_known &= collect_names(*value.value, values);
  if (!is_known) append(table, unknown_table(source.range));

  const Value* value = make(combine(inputs, Flow::Derived));
  const auto add = [&](const std::vector<Name>& names, const Value* content) {
    for (const Name& name : names) table.slots.push_back(named_slot(name, content, name.range));
  };
  const bool values_first = options_.dialect == Dialect::BigQuery;
  if (values_first) add(values, value);
  add(keys, make({}));
  if (!values_first) add(values, value);
}

}  // namespace pipelint::sql
