#include <fmt/core.h>

#include "base/text.h"
#include "dbt/columns/columns.h"
#include "dbt/node.h"
#include "lang/sql/lexer.h"
#include "lang/sql/placeholder.h"
#include "pipeline/dbt_tables.h"

// What dbt-snowflake does to a table on an ordinary run.
namespace pipelint::graph {
namespace {

using dbt::Node;
using sql::Token;
using sql::TokenKind;

// The one column on which the key's order rests; else empty.
std::string leading_column(const Table& table) {
  return table.key && table.key->parts[0].columns.size() == 1 ? table.key->parts[0].columns[0].value : "";
}

// Whether two output columns are the same value, but for a cast or a truncation.
bool rise_together(const Node& node, std::string_view a, std::string_view b) {
  if (equals_ignoring_case(a, b)) return true;
  const sql::Column* first = node.columns->find(a);
  const sql::Column* second = node.columns->find(b);
  if (first == nullptr || second == nullptr || first->origins.size() != 1 || second->origins.size() != 1)
    return false;
  const sql::Origin& x = first->origins[0];
  const sql::Origin& y = second->origins[0];
  return x.relation == y.relation && x.column == y.column && std::max(x.flow, y.flow) <= sql::Flow::Truncated;
}

const dbt::Value* predicates_of(const Node& node) {
  const dbt::Value* predicates = node.config.find("incremental_predicates");
  return predicates != nullptr ? predicates : node.config.find("predicates");
}

// Nothing when a predicate is not known.
std::optional<bool> mentions(const dbt::Value& predicate, const Node& node, std::string_view column) {
  if (predicate.is_unknown()) return std::nullopt;
  std::optional<bool> result = false;
  for (const dbt::Value& item : predicate.items) {
    const std::optional<bool> mentioned = mentions(item, node, column);
    if (mentioned == true) return true;
    if (!mentioned) result.reset();
  }
  Arena arena;
  for (const Token& token : sql::tokenize(predicate.text, sql::Dialect::Snowflake, arena).list) {
    const bool is_name = token.kind == TokenKind::Word || token.kind == TokenKind::Quoted;
    if (is_name &&
        rise_together(node, token.kind == TokenKind::Word ? token.text : sql::unquoted(token.text), column))
      return true;
  }
  return result;
}

// Whether the column's value follows from the model's unique key.
bool follows_from_key(const Node& node, std::string_view name) {
  const std::vector<std::string> key = unique_key_of(node);
  if (has_item(key, name)) return true;
  const sql::Column* column = node.columns->find(name);
  if (column == nullptr || !column->traced || column->origins.empty()) return false;
  return std::all_of(column->origins.begin(), column->origins.end(), [&](const sql::Origin& origin) {
    return std::any_of(key.begin(), key.end(), [&](const std::string& part) {
      const sql::Column* other = node.columns->find(part);
      const sql::Origin* copied = other != nullptr ? other->copy_of() : nullptr;
      return copied != nullptr && copied->relation == origin.relation && copied->column == origin.column;
    });
  });
}

// `and key not in (select ... from {{ this }})`, with `not` at `at`.
bool excludes_present_keys(const Node& node, const std::vector<Token>& tokens, size_t at) {
  if (at < 2 || at + 3 >= tokens.size() || tokens[at + 1].text != "in" || tokens[at + 2].text != "(")
    return false;
  const size_t close = std::min<size_t>(tokens[at + 2].partner, tokens.size() - 2);
  const size_t before = at >= 4 && tokens[at - 2].text == "." ? at - 4 : at - 2;
  const std::optional<sql::Placeholder> from = sql::read_placeholder(tokens[close - 1].text);
  return is_one_of(tokens[before].text, {"where", "and"}) && tokens[close + 1].text != "or" && from &&
         from->kind == sql::PlaceholderKind::Relation && from->number < node.refs.size() &&
         node.refs[from->number].node == &node && follows_from_key(node, tokens[at - 1].text);
}

// A hole that stands where a whole condition or clause does.
bool hides_condition(const std::vector<Token>& tokens, size_t at) {
  if (at == 0) return tokens[1].kind == TokenKind::End;
  return (is_one_of(tokens[at - 1].text, {"where", "and"}) || tokens[at - 1].kind == TokenKind::Relation) &&
         tokens[at + 1].kind != TokenKind::Symbol;
}

// `where column >= (select ...)`, with the column at `at`. For what lineage cannot follow to the output.
bool bounds_from_below(const std::vector<Token>& tokens, size_t at) {
  const auto text = [&](size_t index) { return tokens[std::min(index, tokens.size() - 1)].text; };
  ++at;
  while (text(at) == ")" || text(at) == "::") at += text(at) == "::" ? 2 : 1;
  const bool moves = text(at + 1) == "(" || text(at + 2) == "(" || text(at + 1).starts_with("current_") ||
                     sql::has_placeholder(text(at + 1));
  return is_one_of(text(at), {">", ">=", "between"}) && moves;
}

// A column that `sysdate()` or the like fills, so that all rows of a run have the newest value.
bool is_write_time(const Node& node, std::string_view name) {
  const sql::Column* column = node.columns->find(name);
  return column != nullptr && column->traced && !column->constant && column->origins.empty();
}

void weigh_filter(const Node& node, const std::string& column, Writer& writer) {
  if (node.rendering == nullptr) return;
  const dbt::Rendering& rendering = *node.rendering;
  writer.may_be_confined |= rendering.sql->empty();
  const sql::Column* output = node.columns->find(column);
  const bool is_traced = output != nullptr && output->traced;
  for (const dbt::RenderedSql& text : rendering.sql_of_later_runs()) {
    Arena arena;
    const std::vector<Token> tokens = sql::tokenize(text.text, sql::Dialect::Snowflake, arena).list;
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (!is_traced && tokens[at].text == column && bounds_from_below(tokens, at)) {
        writer.kind = WriteKind::Ordered;
        return;
      }
      if (tokens[at].kind == TokenKind::Hole && hides_condition(tokens, at)) writer.may_be_confined = true;
      if (tokens[at].text == "not" && excludes_present_keys(node, tokens, at))
        writer.kind = WriteKind::Appending;
    }
  }
}

// For a write by key, or an insert.
void weigh_against_key(const Table& table, Writer& writer) {
  if (!table.key) return;
  const Node& node = *table.node;
  const std::string column = leading_column(table);
  const bool leads_with_time = warehouse::is_time_like(table.key->parts[0], table);
  const dbt::Value* predicates = predicates_of(node);
  const std::optional<bool> confined =
      predicates != nullptr && !column.empty() ? mentions(*predicates, node, column) : false;
  const bool replaces_slices =
      strategy_of(node) == "delete+insert" && leads_with_time && unique_key_of(node) == std::vector{column};
  if (confined == true || replaces_slices || (leads_with_time && is_write_time(node, column)) ||
      has_item(node.columns->lineage->lower_bounded, column)) {
    writer.kind = WriteKind::Ordered;
    return;
  }
  writer.may_be_confined = !confined || !node.config.is_complete() || !node.properties_complete;
  weigh_filter(node, column, writer);
  if (writer.kind == WriteKind::Appending && leads_with_time) writer.kind = WriteKind::Ordered;
}

Writer writer_at(const Node& node, WriteKind kind, std::string action, std::string_view key,
                 std::string label) {
  const Span span = config_span(node, key);
  return {kind, std::move(action), {{span ? span : node.span, std::move(label)}}};
}

std::optional<Writer> incremental_writer(const Table& table) {
  const Node& node = *table.node;
  const std::string_view strategy = strategy_of(node);
  if (strategy == "insert_overwrite") {
    return writer_at(node, WriteKind::Rewriting, "an insert overwrite", "incremental_strategy",
                     "each run replaces the whole table, unsorted");
  }
  if (strategy == "microbatch") {
    const std::optional<std::string_view> time = node.config.text("event_time");
    if (!time) return std::nullopt;
    const bool is_ordered = rise_together(node, *time, leading_column(table));
    return writer_at(node, is_ordered ? WriteKind::Ordered : WriteKind::Rewriting, "a microbatch",
                     "event_time",
                     fmt::format("each batch replaces a window of `{}`, which does not lead the key", *time));
  }
  const dbt::Value* given_key = node.config.find("unique_key");
  const bool is_key_known = given_key == nullptr || !given_key->is_unknown();
  if (strategy != "append" && !(is_key_known && is_one_of(strategy, {"merge", "delete+insert"})))
    return std::nullopt;
  Writer writer = strategy == "append" || unique_key_of(node).empty()
                      ? writer_at(node, WriteKind::Appending, "an insert", "materialized",
                                  "each run inserts its rows unsorted")
                      : writer_at(node, WriteKind::Rewriting, fmt::format("a {}", strategy), "unique_key",
                                  "each run replaces the rows that match, wherever they lie in the key");
  weigh_against_key(table, writer);
  return writer;
}

}  // namespace

std::optional<Writer> dbt_writer(const Table& table) {
  const Node& node = *table.node;
  const std::string_view materialized = dbt::materialization(node).value_or("");
  if (materialized == "incremental") return incremental_writer(table);
  if (materialized == "snapshot") {
    return writer_at(node, WriteKind::Rewriting, "a snapshot's merge", "unique_key",
                     "each run closes the old versions of changed rows, wherever they lie in the key");
  }
  if (materialized == "dynamic_table") {
    return writer_at(node, WriteKind::Rewriting, "a refresh", "materialized",
                     "each refresh rewrites the rows that changed");
  }
  if (materialized != "table" && materialized != "seed") return std::nullopt;
  return writer_at(node, WriteKind::Ordered, "a rebuild", "materialized", "each run builds the table anew");
}

}  // namespace pipelint::graph
