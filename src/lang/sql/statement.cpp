#include "lang/sql/statement.h"

#include "base/limits.h"
#include "base/text.h"
#include "lang/sql/placeholder.h"
#include "lang/sql/statement_parser.h"

namespace pipelint::sql {

bool Statement::has_modifier(std::string_view word) const { return has_item(modifiers, word); }

const Property* Statement::property(std::string_view lower_name) const {
  for (const Property& candidate : properties) {
    if (candidate.name == lower_name) return &candidate;
  }
  return nullptr;
}

Statements parse_statements(std::string_view text, Dialect dialect, Arena& arena) {
  return StatementParser(text, dialect, arena).parse_all();
}

Statements StatementParser::parse_all() {
  Statements statements{.damaged = damaged()};
  do {
    Statement statement = parse_statement();
    if (statement.verb != Verb::Other) statements.list.push_back(std::move(statement));
  } while (next_statement());
  return statements;
}

Statement StatementParser::parse_statement() {
  while (at(TokenKind::Hole)) skip();
  const size_t start = position();
  Statement statement;
  if (at_any({"create", "alter", "drop", "use"})) {
    parse_ddl(statement);
  } else if (at_block() || accept_words({"execute", "immediate"})) {
    statement.verb = Verb::Execute;
    parse_body(statement);
  } else if (at_any({"grant", "revoke"})) {
    statement.verb = Verb::Grant;
  } else if (at("set") && at("=", 2)) {
    parse_variable();
  } else {
    parse_dml(statement);
  }
  while (!at_end()) skip();
  statement.range = range_from(start);
  if (statement.query != nullptr) find_history_reads(statement, start);
  return statement;
}

void StatementParser::parse_body(Statement& statement) {
  if (at(TokenKind::String)) {
    statement.quoted_body = peek().range;
    statement.body_goes_on = at("||", 1);
    return;
  }
  if (body_depth_ >= limits::kScriptDepth) return;
  ++body_depth_;
  if (at_block()) {
    statement.body = parse_block();
  } else {
    statement.body.push_back(parse_statement());
  }
  --body_depth_;
}

bool StatementParser::at_block() const {
  const bool starts_transaction =
      at_any({"transaction", "work", "name"}, 1) || at(TokenKind::Semicolon, 1) || at(TokenKind::End, 1);
  return at("declare") || (at("begin") && !starts_transaction);
}

// Every arm and loop body counts as run, so control flow is passed over.
std::vector<Statement> StatementParser::parse_block() {
  std::vector<Statement> statements;
  size_t open_blocks = 0;
  do {
    while (skip_control_words(open_blocks)) continue;
    if (accept("end")) {
      if (!at_any({"if", "for", "loop", "while", "repeat"}) && open_blocks-- <= 1) break;
      continue;
    }
    Statement statement = parse_statement();
    if (statement.verb != Verb::Other) statements.push_back(std::move(statement));
  } while (next_statement());
  return statements;
}

bool StatementParser::skip_control_words(size_t& open_blocks) {
  if (at("declare")) {
    while (!at("begin") && next_statement()) continue;
  } else if (at_block() || at("case")) {
    ++open_blocks;
    skip_past_any({"begin", "then"});
  } else if (at_any({"if", "elseif", "when"})) {
    skip_past_any({"then"});
  } else if (at_any({"for", "while"})) {
    skip_past_any({"do", "loop"});
  } else if (at(TokenKind::Word) && at(":=", 1) && at_any({"call", "execute"}, 2)) {
    skip_past_any({":="});
  } else if (at(TokenKind::Hole)) {
    skip();
  } else {
    return accept_any({"else", "loop", "repeat", "exception"});
  }
  return true;
}

void StatementParser::skip_past_any(std::initializer_list<Spelling> words) {
  while (!at_end() && !accept_any(words)) skip();
}

void StatementParser::parse_target(Statement& statement, size_t start) {
  statement.name = parse_object_name();
  statement.head = range_from(start);
}

// `SET name = 'text' || ...`: all that follows the first string is a hole.
void StatementParser::parse_variable() {
  const std::string name = "$" + std::string(peek(1).text);
  skip_past_any({"="});
  std::string value(at(TokenKind::String) ? parse_name().text : std::string_view());
  if (!at_end()) value += placeholder_text(PlaceholderKind::Hole);
  variables_[name] = nodes_.copy_text(value);
}

// Any one token, or the text of the session variable that it names.
Name StatementParser::parse_value() {
  const auto variable = variables_.find(peek().text);
  Name value = parse_name();
  if (variable != variables_.end()) value = {variable->second, value.range, true};
  return value;
}

// Empty when the name is a variable that is not known.
Names StatementParser::parse_object_name() {
  if (!at("identifier") || !at("(", 1)) return at_end() ? Names() : parse_table_name();
  skip();
  return in_brackets([&] {
    const Name whole = parse_value();
    if (!whole.quoted || !at_end()) return Names();
    std::vector<Name> parts;
    for (const std::string_view part : split(whole.text, '.')) {
      const bool quoted = part.starts_with('"');
      parts.push_back({quoted ? unquoted(part) : part, whole.range, quoted});
    }
    return Names(nodes_.copy(parts));
  });
}

bool StatementParser::at_history_clause() const {
  if (at_any({"at", "before", "changes"})) return at("(", 1) && at("=>", 3);
  const size_t word = at("for") ? 1 : 0;
  return at_any({"timestamp", "version", "system_time", "system_version"}, word) && at("as", word + 1) &&
         at("of", word + 2);
}

HistoryRead StatementParser::parse_history_clause(Names table) {
  const size_t start = position();
  HistoryRead read{table};
  if (accept("changes")) skip();
  if (!accept_any({"at", "before"})) {
    skip_past_any({"of"});
  } else if (at("(")) {
    if (at("stream", 1)) read.table = {};  // a stream keeps its own offset alive
    read.offset = in_brackets([&] { return accept_words({"offset", "=>"}) ? parse_expression() : nullptr; });
  }
  read.clause = range_from(start);
  return read;
}

void StatementParser::find_history_reads(Statement& statement, size_t start) {
  const size_t end = position();
  move_to(start);
  while (position() < end) {
    const bool before_table = at_any({"from", "join", "using", ","});
    move_to(position() + 1);
    if (!before_table || !(at_name() || at(TokenKind::Relation) || at(TokenKind::Hole))) continue;
    const Names table = parse_table_name();
    if (!at_history_clause()) accept("as");
    if (!at_history_clause() && at_name() && at_any({"at", "before", "changes"}, 1)) skip();
    if (!at_history_clause()) continue;
    const HistoryRead read = parse_history_clause(table);
    if (!read.table.empty()) statement.history_reads.push_back(read);
  }
  move_to(end);
}

}  // namespace pipelint::sql
