#include "lang/sql/parser.h"

// Finds the queries of a statement. A statement that changes rows is a select over its tables, and one in a
// form that is not known whole gives none.
namespace pipelint::sql {

ScriptQueries Parser::parse_script_statement() {
  static const WordSet harmless(
      "analyze comment commit delete grant insert merge optimize refresh revoke select set truncate update "
      "vacuum with");
  const bool starts_transaction =
      at("begin") && (at_any({"transaction", "work", ";"}, 1) || at(TokenKind::End, 1));
  const bool makes_index = at("create") && at("index", at("unique", 1) ? 2 : 1);
  ScriptQueries statement;
  statement.keeps_names = harmless.contains(peek().spelling) || starts_transaction || makes_index || at_end();
  for (size_t i = at_; i < last_ && tokens_.list[i].kind != TokenKind::Semicolon; ++i) {
    if (tokens_.list[i].kind == TokenKind::Hole) statement.keeps_names = false;  // it may hold another
  }

  if (at_any({"update", "delete", "merge"})) {
    parse_change(statement);
  } else if (at("insert")) {
    parse_insertion(statement);
  } else if (const size_t start = at_; at_any({"select", "with", "create"}) && move_to_query()) {
    // A list of names before AS takes the place of the query's.
    statement.makes_table = at_ > start + 1 && tokens_.list[at_ - 2].kind != TokenKind::Close;
    statement.queries.push_back(parse_query());
  }
  return statement;
}

// Moves to the query of an INSERT or a CREATE ... AS, or stays at one that stands alone.
bool Parser::move_to_query() {
  std::optional<size_t> ctes;
  for (; !at_end(); skip()) {
    if (at(TokenKind::Hole) || at_any({"all", "first", "function", "macro", "procedure", "task", "policy",
                                       "rule", "trigger", "alert", "pipe", "recursive"}))
      return false;
    if (ctes && at_any({"insert", "update", "delete", "merge"})) return false;
    if (at_any({"values", "from"})) return false;
    if (!ctes && at("with") && at_name(1) && at_any({"as", "("}, 2) &&
        (at("as", 2) || at("as", past_brackets(2))))
      ctes = at_;
    if (!at("select") && (ctes || !follows("as") || !at("(") || !at_any({"select", "with"}, 1))) continue;
    at_ = ctes.value_or(at_);
    return true;
  }
  return false;
}

void Parser::parse_insertion(ScriptQueries& statement) {
  const size_t start = at_;
  if (accept_words({"insert", "into"}) && at(TokenKind::Relation) && at("(", 1)) {
    Source target;
    parse_table(target);
    ExprList columns;
    const size_t after = peek().partner;
    for (++at_; at_name() && at_any({",", ")"}, 1) && at_ < after; ++at_)
      columns.push_back(parse_written_column());
    if (at_ > after)
      statement.queries.push_back(select_from(start, {target}, {.clauses = arena_.copy(columns)}));
  }
  at_ = start;
  if (move_to_query()) statement.queries.push_back(parse_query());
}

void Parser::parse_change(ScriptQueries& statement) {
  const size_t start = at_;
  const bool merges = accept_words({"merge", "into"});
  const bool updates = !merges && accept("update");
  if (!merges && !updates && !accept_words({"delete", "from"})) return;
  const std::optional<Source> target = parse_changed_table();
  if (!target) return;
  ExprList columns;
  ExprList values;
  if (updates && !parse_new_values(columns, values)) return;

  std::vector<Source> sources{*target};
  Select select{.clauses = arena_.copy(values)};
  if (merges) {
    if (!accept("using")) return;
    sources.push_back(parse_source());
    if (!accept("on")) return;
    select.where = parse_expression();
  } else {
    if (updates ? accept("from") : accept("using")) {
      for (const Source& source : parse_sources()) sources.push_back(source);
      sources[1].follows_comma = true;
      select.is_guessed = in(dialects::kChangeRepeatsTarget);
    }
    if (at("where") && !at("current", 1) && accept("where"))
      select.where = parse_whole_expression(List::Condition);
  }
  if (is_lost_ || (merges ? !at("when") : !at_end() && !at("returning"))) return;
  statement.queries.push_back(select_from(start, sources, select));
  if (updates) statement.queries.push_back(select_from(start, {*target}, {.clauses = arena_.copy(columns)}));
}

std::optional<Source> Parser::parse_changed_table() {
  if (!at(TokenKind::Relation) && !at(".", 1) &&
      (!at_name() || at_any({"only", "top", "table", "identifier"})))
    return {};
  const size_t start = at_;
  Source source;
  parse_table(source);
  source.range = range_from(start);
  if (accept("as") || (at_name() && !at_any({"set", "returning"}))) source.alias = parse_name();
  if (source.kind == SourceKind::Function || !(at_end() || at_any({"set", "using", "where", "returning"})))
    return {};
  return source;
}

// `set a = 1, b = 2`. False for any other form.
bool Parser::parse_new_values(ExprList& columns, ExprList& values) {
  if (!accept("set")) return false;
  do {
    // A field of a struct, or a column with its table.
    const bool has_path = at(".", 1);
    while (at_name() && at(".", 1)) at_ += 2;
    if (!at_name() || !at("=", 1)) return false;
    const Expr* column = parse_written_column();
    if (!has_path) columns.push_back(column);
    skip();
    values.push_back(parse_expression());
  } while (accept(","));
  return true;
}

const Expr* Parser::parse_written_column() {
  const size_t start = at_;
  const Names path = arena_.copy(std::vector{parse_name()});
  Expr* column = make(ExprKind::Column, start);
  column->path = path;
  return column;
}

const Query* Parser::select_from(size_t start, const std::vector<Source>& sources, Select select) {
  select.from = arena_.copy(sources);
  select.range = range_from(start);
  return arena_.make<Query>(
      Query{.kind = QueryKind::Select, .range = select.range, .select = arena_.make<Select>(select)});
}

}  // namespace pipelint::sql
