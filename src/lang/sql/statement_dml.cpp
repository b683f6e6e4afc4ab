#include "base/text.h"
#include "lang/sql/statement_parser.h"

namespace pipelint::sql {

void StatementParser::parse_dml(Statement& statement) {
  const size_t first = position();
  const std::span<const Cte> ctes = at("with") ? parse_ctes() : std::span<const Cte>();
  const size_t start = position();
  if (accept("insert")) {
    parse_insert(statement, start);
  } else if (accept_words({"copy", "into"})) {
    parse_copy(statement, start);
  } else if (accept_words({"merge", "into"})) {
    parse_merge(statement, start);
  } else if (at("update") || (at("delete") && at("from", 1))) {
    parse_update_or_delete(statement, start);
  } else if (accept("call")) {
    parse_call_statement(statement, start);
  } else if (at_any({"select", "("})) {
    move_to(first);
    statement.verb = Verb::Select;
    statement.query = parse_query();
    return;
  }
  if (ctes.empty() || statement.query == nullptr) return;
  Query* outer = nodes_.make<Query>(QueryKind::Set, range_from(first), ctes);
  outer->branches = nodes_.copy(std::vector{Branch{statement.query}});
  statement.query = outer;
}

void StatementParser::parse_insert(Statement& statement, size_t start) {
  statement.verb = accept("overwrite") ? Verb::Overwrite : Verb::Insert;
  const bool has_many_targets = at_any({"all", "first"}) && at_any({"into", "when"}, 1);
  if (has_many_targets) skip_past_any({"into"});
  accept("into");
  accept("table");
  parse_target(statement, start);
  const auto at_rows = [&] {
    return at_any({"select", "with"}) || (at("(") && at_any({"select", "with", "("}, 1)) ||
           (at("values") && !has_many_targets);
  };
  while (!at_end() && !at_rows()) {
    if (accept("into")) {
      statement.others.push_back(parse_object_name());
    } else {
      skip();
    }
  }
  if (!at_end()) statement.query = parse_query();
}

// Into a table it loads files; into a stage it reads a query.
void StatementParser::parse_copy(Statement& statement, size_t start) {
  const bool unloads = at(TokenKind::String) || peek().text.starts_with('@');
  if (!unloads) {
    statement.verb = Verb::Copy;
    parse_target(statement, start);
    return;
  }
  skip_past_any({"from"});
  if (!at("(")) return;
  statement.verb = Verb::Select;
  statement.query = in_brackets([&] { return parse_query(); });
}

Source StatementParser::parse_written_table(Statement& statement, size_t start) {
  const size_t name = position();
  parse_target(statement, start);
  Source source{.kind = statement.name.empty() ? SourceKind::Unknown : SourceKind::Table,
                .range = range_from(name),
                .path = statement.name};
  if (accept("as") || (at_name() && !at_any({"set", "using", "where"}))) source.alias = parse_name();
  return source;
}

// Only the values are read: the names on the left belong to the target, whatever else is in reach.
void StatementParser::parse_assignments(Expressions& values) {
  do {
    while (!at_end() && !at_any({"=", "when", "where", "from"})) skip();
    if (accept("=")) values.push_back(parse_expression());
  } while (accept(","));
}

void StatementParser::parse_merge(Statement& statement, size_t start) {
  std::vector<Source> sources{parse_written_table(statement, start)};
  if (!accept("using")) return;
  sources.push_back(parse_source());
  const Expr* condition = accept("on") ? parse_expression() : nullptr;
  statement.verb = Verb::Merge;
  bool inserts = false;
  bool rewrites = false;
  Expressions values;
  while (!at_end()) {
    inserts |= at("insert");
    rewrites |= at_any({"update", "delete"}) || at(TokenKind::Hole);
    if (accept("set")) {
      parse_assignments(values);
    } else if (accept_words({"matched", "and"}) || accept("values")) {
      values.push_back(parse_expression());
    } else {
      skip();
    }
  }
  statement.only_inserts = inserts && !rewrites;
  statement.query = query_over(sources, condition, values);
}

void StatementParser::parse_update_or_delete(Statement& statement, size_t start) {
  const bool updates = accept("update");
  accept_words({"delete", "from"});
  std::vector<Source> sources{parse_written_table(statement, start)};
  if (updates && !accept("set")) return;
  Expressions values;
  if (updates) parse_assignments(values);
  if (accept_any({"from", "using"})) {
    for (const Source& source : parse_sources()) sources.push_back(source);
  }
  skip_past_any({"where"});
  statement.verb = updates ? Verb::Update : Verb::Delete;
  statement.query = query_over(sources, at_end() ? nullptr : parse_expression(), values);
}

// Arguments without a name are properties with an empty one.
void StatementParser::parse_call_statement(Statement& statement, size_t start) {
  parse_target(statement, start);
  if (!at("(")) return;
  statement.verb = Verb::Call;
  statement.properties = in_brackets([&] {
    std::vector<Property> arguments;
    while (!at_end()) {
      const size_t first = position();
      const std::string_view name = at("=>", 1) ? peek().text : std::string_view();
      if (!name.empty()) skip_past_any({"=>"});
      const size_t value = position();
      const bool is_string = at(TokenKind::String);
      while (!at_end() && !at(",")) skip();
      const std::string_view text = spelling(range_from(value));
      arguments.push_back({name, is_string ? unquoted(text) : text, range_from(first)});
      accept(",");
    }
    return arguments;
  });
}

const Query* StatementParser::query_over(const std::vector<Source>& sources, const Expr* where,
                                         const Expressions& values) {
  const Select* select = nodes_.make<Select>(
      Select{.from = nodes_.copy(sources), .where = where, .clauses = nodes_.copy(values)});
  return nodes_.make<Query>(Query{.kind = QueryKind::Select, .range = sources[0].range, .select = select});
}

}  // namespace pipelint::sql
