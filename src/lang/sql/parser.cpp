#include "lang/sql/parser.h"

#include "base/limits.h"
#include "base/text.h"
#include "lang/sql/keyword_names.h"
#include "lang/sql/words.h"

namespace pipelint::sql {

Parser::Parser(std::string_view text, Dialect dialect, Arena& arena)
    : text_(text), dialect_(dialect), arena_(arena), tokens_(tokenize(text, dialect, arena)) {
  demote_keyword_names(tokens_.list, dialect);
}

bool Parser::Level::too_deep() const { return depth_ > limits::kNestingDepth; }

bool Parser::at_name(size_t ahead) const {
  return at(TokenKind::Quoted, ahead) || (at(TokenKind::Word, ahead) && !peek(ahead).is_reserved());
}

bool Parser::at_query() const {
  return at_any({"select", "with", "from"}) || (at("values") && (at("(", 1) || at(TokenKind::Hole, 1)));
}

// Tells the brackets of `except (select ...)` from those of `except (a, b)`.
bool Parser::opens_query(size_t ahead) const {
  return at("(", ahead) && (at_any({"select", "with", "values", "from", "table", "("}, ahead + 1) ||
                            (at(TokenKind::Hole, ahead + 1) && !follows("*")));
}

bool Parser::at_set_operator() const {
  if (at_any({"union", "intersect"})) return true;
  if (at_any({"except", "minus"})) {
    return at_any({"select", "all", "distinct", "with", "values"}, 1) || at(TokenKind::Hole, 1) ||
           opens_query(1);
  }
  const size_t outer = at("outer", 1) ? 2 : 1;
  return at_any({"full", "left", "inner", "outer"}) && at("union", outer);
}

// Most of these words are also names of columns, so what follows them decides.
bool Parser::at_clause() const {
  if (!at(TokenKind::Word)) return at_end() || at("|>");
  if (peek().is_ordinary() || follows(".")) return false;
  if (at(".", 1) && peek().range.end == peek(1).range.begin && at_name(2)) return false;
  if (at("from"))
    return !follows("distinct") || at_ < 2 || !is_one_of(tokens_.list[at_ - 2].text, {"is", "not"});
  if (at_any({"select", "where", "having", "qualify", "into", "returning"})) return true;
  if (at("by", 1) && at_any({"group", "order", "connect", "cluster", "distribute", "sort"})) return true;
  if (at_any({"limit", "offset"})) {
    const TokenKind next = peek(1).kind;
    return next == TokenKind::Number || next == TokenKind::Hole || next == TokenKind::Value ||
           next == TokenKind::Parameter || at_any({"all", "null", "("}, 1);
  }
  if (at("window")) return at_name(1) && at("as", 2);
  if (at("settings")) return dialect_ == Dialect::Unknown && at_name(1) && at("=", 2);
  if (at("fetch")) return at_any({"first", "next"}, 1);
  if (at("start")) return at("with", 1);
  if (at("for")) return at_any({"update", "share"}, 1);
  if (at("on")) return at("conflict", 1);
  if (at("when")) return at("matched", 1) || (at("not", 1) && at("matched", 2));
  return at_set_operator();
}

bool Parser::accept_all(std::initializer_list<Spelling> sequence) {
  size_t ahead = 0;
  for (const Spelling word : sequence) {
    if (!at(word, ahead++)) return false;
  }
  at_ += ahead;
  return true;
}

void Parser::skip() {
  if (at_end()) return;
  const size_t last = at(TokenKind::Open) ? peek().partner : at_;
  at_ = std::min(last + 1, last_);
}

void Parser::skip_item() {
  while (!at_item_end()) skip();
}

bool Parser::next_statement() {
  while (!at(TokenKind::Semicolon) && !at(TokenKind::End)) ++at_;
  while (at(TokenKind::Semicolon)) ++at_;
  is_lost_.reset();
  return !at(TokenKind::End);
}

bool Parser::touches_previous() const {
  return at_ > 0 && tokens_.list[at_ - 1].range.end == peek().range.begin;
}

size_t Parser::past_brackets(size_t ahead) const { return peek(ahead).partner + 1 - at_; }

Range Parser::range_from(size_t position) const {
  const uint32_t begin = tokens_.list[position].range.begin;
  return {begin, at_ > position ? tokens_.list[at_ - 1].range.end : begin};
}

Expr* Parser::make(ExprKind kind, size_t start, std::string_view text, Exprs operands) {
  Expr* expression = arena_.make<Expr>(kind, range_from(start), text);
  if (!operands.empty()) expression->operands = arena_.copy(operands);
  return expression;
}

Expr* Parser::unknown(Cause cause, size_t start, const ExprList& understood) {
  Expr* expression = make(ExprKind::Unknown, start, {}, understood);
  expression->cause = cause;
  return expression;
}

Name Parser::parse_name() {
  if (at_end()) return {};
  const bool quoted = at(TokenKind::Quoted) || at(TokenKind::String);
  const Range range = peek().range;
  skip();
  return {quoted ? unquoted(spelling(range)) : spelling(range), range, quoted};
}

Names Parser::parse_name_list() {
  if (!at("(")) return arena_.copy(std::vector{parse_name()});
  return in_brackets([&] {
    std::vector<Name> names;
    while (!at_end()) {
      if (names.empty() && accept_comma(true, {})) continue;
      names.push_back(parse_name());
      while (accept(".")) names.back() = parse_name();
      for (; !at_end() && !accept_comma(false, dialects::kNoCommaAfterCtes); skip()) {
        if (at(TokenKind::Hole)) names.push_back({spelling(peek().range), peek().range});
      }
    }
    return arena_.copy(names);
  });
}

Names Parser::parse_table_name() {
  std::vector<Name> parts;
  do {
    if (at(".")) {  // db..table
      parts.emplace_back();
      continue;
    }
    const size_t start = at_;
    if (at_end() || at(",")) refuse_missing("a name");
    Name name = parse_name();
    if (name.quoted && text_[name.range.begin] == '`') {
      for (const std::string_view part : split(name.text, '.')) parts.push_back({part, name.range, true});
      continue;
    }
    while (!name.quoted && touches_previous() && !at_end() && (at("-") || at("*") || follows("-"))) skip();
    if (at_ > start + 1) name = {spelling(range_from(start)), range_from(start)};
    parts.push_back(name);
  } while (accept("."));
  return arena_.copy(parts);
}

}  // namespace pipelint::sql
