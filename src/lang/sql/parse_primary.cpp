#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "lang/sql/parser.h"
#include "lang/sql/placeholder.h"
#include "lang/sql/words.h"

namespace pipelint::sql {

// Most expressions are a column or a literal with no operator after it, and are spared the descent through
// every precedence. Null for any other.
const Expr* Parser::parse_lone_value() {
  const size_t length = at(".", 1) && at(TokenKind::Word, 2) ? 3 : 1;
  if (!at(",", length) && !at(TokenKind::Close, length) && !at("as", length)) return nullptr;
  if (length == 1 && (at(TokenKind::Number) || at(TokenKind::String))) return parse_primary();
  if (!at(TokenKind::Word) || !peek().is_ordinary()) return nullptr;
  return parse_short_path(length);
}

// `name` or `table.name`, which take that many tokens.
const Expr* Parser::parse_short_path(size_t length) {
  const size_t start = at_;
  std::array<Name, 2> path{parse_name()};
  if (accept(".")) path[1] = parse_name();
  Expr* column = make(ExprKind::Column, start);
  column->path = arena_.copy(std::span<const Name>(path).first(length / 2 + 1));
  return column;
}

const Expr* Parser::parse_primary() {
  const size_t start = at_;
  const auto single = [&](ExprKind kind) {
    skip();
    return make(kind, start, spelling(range_from(start)));
  };
  switch (peek().kind) {
    case TokenKind::Word:
    case TokenKind::Quoted: return parse_word();
    case TokenKind::Open: return parse_bracketed();
    case TokenKind::Number: return single(ExprKind::Literal);
    case TokenKind::Parameter: return single(ExprKind::Opaque);
    case TokenKind::String: return parse_string();
    case TokenKind::SurrogateKey: skip(); return parse_call(start, ExprKind::SurrogateKey, {});
    case TokenKind::Star: skip(); return at("(") ? single(ExprKind::Unknown) : make(ExprKind::Unknown, start);
    case TokenKind::Hole:
    case TokenKind::Value:
    case TokenKind::Relation: {
      if (at(".", 1)) return parse_word();
      const ExprKind kind = at(TokenKind::Hole) ? ExprKind::Unknown : ExprKind::Opaque;
      skip();
      if (at(TokenKind::String)) skip();  // a type before its literal
      return parse_call(start, kind, {});
    }
    default: break;
  }
  const bool follows_operator =
      at_ > 0 && is_one_of(tokens_.list[at_ - 1].text, {"*", "+", "-", "/", "=", "||", "and", "or", "then",
                                                        "else", "when", "where", "on"});
  if (at("*") && !follows_operator) return single(ExprKind::Star);
  if (at_any({":", "%"}) && at(TokenKind::Word, 1)) skip();
  const bool is_parameter = at_ > start || at("?");
  return is_parameter ? single(ExprKind::Opaque) : unknown(refuse_missing("a value"), start);
}

// Some dialects join strings that follow one another.
const Expr* Parser::parse_string() {
  const size_t start = at_;
  for (; at(TokenKind::String, 1); skip()) {
    const bool is_on_one_line = !contains(spelling({peek().range.end, peek(1).range.begin}), "\n");
    const bool may_be_alias = in_item_ && in(dialects::kStringAliases) && !at("as", 2);
    if (in(dialects::kNoAdjacentStrings) ||
        (is_on_one_line && !may_be_alias && in(dialects::kNoAdjacentStringsOnALine)))
      refuse(at_ + 1, "a string follows a string", "a comma or `||` may be missing");
  }
  const ExprKind kind = has_placeholder(peek().text) ? ExprKind::Opaque : ExprKind::Literal;
  skip();
  if (at("uescape")) give_up();
  return make(kind, start, spelling(range_from(start)));
}

// A subquery, a value in brackets, a tuple, an array or an object.
const Expr* Parser::parse_bracketed() {
  const size_t start = at_;
  const bool is_round = at("(");
  ExprList controls;
  ExprList items;
  const Query* query = in_brackets([&]() -> const Query* {
    const size_t inside = at_;
    if (!is_round) is_lost_ = is_lost_.value_or(Cause::Unsupported);  // slices, comprehensions, objects
    if (at("(")) skip();
    const bool is_query = at_ > inside ? at_set_operator() || at("limit") ||
                                             (at("order") && tokens_.list[inside + 1].text == "select")
                                       : at_query() || (at(TokenKind::Hole) && at("select", 1));
    at_ = inside;
    if (is_query) return parse_whole_query();
    bool is_plain = true;
    items = parse_arguments({}, controls, is_plain);
    return nullptr;
  });
  if (is_round && items.size() == 1 && controls.empty()) return items[0];
  Expr* expression = make(query != nullptr ? ExprKind::Subquery : ExprKind::Call, start, {}, items);
  expression->query = query;
  expression->controls = arena_.copy(controls);
  return expression;
}

const Expr* Parser::parse_word() {
  const size_t start = at_;
  const bool is_keyword = !peek().is_ordinary();
  if (is_keyword && (!at(".", 1) || (at("null") && in(dialects::kNullHasFields)))) {
    if (at("case")) return parse_case();
    if (at("not")) return parse_negation();
    if (at("(", 1) && accept("like")) return parse_call(start, ExprKind::Call, "like");
    if (peek().is_reserved() || (at_clause() && !at("(", 1)))
      return unknown(refuse_missing("a value"), start);
    if (in(dialects::kReservesClauseWords) && is_clause_word(peek().text) && !at("(", 1))
      return unknown(refuse_missing("a value"), start);
    if (accept_any({"null", "true", "false"}))
      return make(ExprKind::Literal, start, spelling(range_from(start)));
  }
  const bool is_bare = at(TokenKind::Word) && !at(".", 1);
  if (at("(", 1) && at_any({"cast", "try_cast", "safe_cast"})) return parse_cast();
  if (const Expr* value = is_bare ? parse_typed_value() : nullptr) return value;
  if (is_bare && at("(", 1) && !at("+", 2))
    return parse_call(start, ExprKind::Call, tokens_.list[at_++].text);
  if (const size_t length = at(".", 1) && at(TokenKind::Word, 2) ? 3 : 1;
      !is_keyword && !at_any({".", "(", "!"}, length))
    return parse_short_path(length);
  constexpr size_t kUsualLength = 3;
  std::vector<Name> path;
  path.reserve(kUsualLength);
  path.push_back(parse_name());
  while (at(".") && !at(TokenKind::Open, 1)) {
    skip();
    if (accept("*")) {
      Expr* star = make(ExprKind::Star, start);
      star->path = arena_.copy(path);
      return star;
    }
    if (at_end() || at(TokenKind::Symbol))
      at(".") && in(dialects::kEmptySchema) ? give_up() : refuse_missing("a name");
    path.push_back(parse_name());
  }
  if (at("!") && at("(", 2)) at_ += 2;  // a method in Snowflake: `model!predict(a)`
  const std::string_view last = tokens_.list[at_ - 1].text;
  if ((at("(") && !(at("+", 1) && at(")", 2))) || (is_bare && is_keyword && is_niladic(last))) {
    const bool is_qualified = at_ > start + 1;
    Expr* call = parse_call(start, ExprKind::Call, last);
    call->is_qualified = is_qualified;
    return call;
  }
  Expr* column = make(ExprKind::Column, start);
  column->path = arena_.copy(path);
  return column;
}

// `date '2025-01-31'`, `interval 1 day`, `array<int>[1]`. Null if none is here.
const Expr* Parser::parse_typed_value() {
  const size_t start = at_;
  const TokenKind next = peek(1).kind;
  if (at("interval")) return parse_interval();
  const bool is_generic =
      at_any({"array", "struct", "map"}) && (peek(1).text.starts_with('<') || at_any({"[", "{"}, 1));
  const bool is_range = at("range") && at("<", 1) && at(">", 3) && at(TokenKind::String, 4);
  const bool is_template = next == TokenKind::Value || (next == TokenKind::Hole && !at_any({",", "from"}, 2));
  const bool is_long_type = (at_any({"timestamp", "time"}) && at_any({"with", "without"}, 1)) ||
                            (at("double") && at("precision", 1)) || is_range;
  if (at("(", 1) && at(TokenKind::Number, 2) && is_type_name(peek().text) && at_any({")", ","}, 3) &&
      (at(TokenKind::String, past_brackets(1)) || at_any({"with", "without"}, past_brackets(1)))) {
    give_up();  // `timestamp(3) '...'`
  }
  if (!is_generic && !is_long_type && next != TokenKind::String &&
      !(is_template && is_type_name(peek().text))) {
    return nullptr;
  }
  const std::string_view type = parse_type();
  if (is_generic && !at(TokenKind::Open)) {
    if (follows("]")) return make(ExprKind::Literal, start, type);
    at_ = start;
    return nullptr;
  }
  const Level level(*this);
  const Expr* value = level.too_deep() ? unknown(give_up(), start) : parse_primary();
  return wrap(is_generic ? ExprKind::Call : ExprKind::Cast, start, is_generic ? "" : type, value);
}

const Expr* Parser::parse_interval() {
  const size_t start = at_++;
  const bool has_amount = at(TokenKind::String) || at(TokenKind::Number) || at(TokenKind::Hole) ||
                          at(TokenKind::Value) || at_any({"(", "-", "+"}) || (at_name() && !at_clause());
  const bool is_literal = at(TokenKind::String);
  const Expr* amount = nullptr;
  if (has_amount) amount = is_literal ? parse_primary() : parse_arithmetic();
  bool has_unit = false;
  // One-letter units are left alone: they are likelier to be an alias.
  while (has_amount && ((peek().text.size() > 2 && is_date_part(peek().text)) ||
                        (!has_unit && (at(TokenKind::Value) || (at(TokenKind::Hole) && !is_literal))))) {
    has_unit = true;
    skip();
    if (!accept("to") && (at(TokenKind::Number) || at(TokenKind::String))) skip();
  }
  if (amount == nullptr || (!has_unit && amount->kind == ExprKind::Column)) {
    at_ = start;  // a column of that name
    return nullptr;
  }
  return wrap(ExprKind::Operator, start, "interval", amount);
}

// At a word of a CASE, given the one before.
void Parser::check_case_word(std::string_view previous) {
  const bool fits = previous == "case"   ? at("when")
                    : previous == "when" ? at("then")
                    : previous == "then" ? at_any({"when", "else", "end"})
                                         : at("end");
  if (fits || error_ || is_lost_) return;
  if (is_near_rare_syntax()) return static_cast<void>(give_up());
  const std::string_view missing = previous == "case" ? "when" : previous == "when" ? "then" : "end";
  refuse(at_, fmt::format("`{}` is missing before {}", missing, quote(at_)),
         "write `case when ... then ... else ... end`");
}

const Expr* Parser::parse_case() {
  const size_t start = at_++;
  const bool was_in_item = std::exchange(in_item_, false);
  ExprList results;
  ExprList conditions;
  const auto at_part = [&] { return at_any({"when", "then", "else", "end"}) && !follows("."); };
  ExprList* list = &conditions;
  std::string_view previous = "case";
  const bool may_have_tests = !at("when") && in(dialects::kPartialWhens);
  while (true) {
    const bool is_over = at_end() || at_any({"from", "select"});
    if (is_over || at_part()) check_case_word(previous);
    if (is_over || accept("end")) break;
    if (at_part()) {
      list = at("when") ? &conditions : &results;
      previous = peek().text;
      skip();
    }
    if (may_have_tests && previous == "when" && at_predicate()) give_up();
    const size_t part = at_;
    const Expr* value = parse_expression();
    while (at(",") && previous == "when" && !in(dialects::kReservesClauseWords)) {
      give_up();
      skip();
      conditions.push_back(parse_expression());
    }
    if (!at_part()) {
      if (at_any({",", "as"}) || at_clause()) check_case_word(previous);
      const Cause cause = refuse_token("a word of the `case`, an `and` or an operator may be missing");
      for (size_t nested = 0; !at_end() && !(at("from") && at_clause()) && (nested > 0 || !at_part());
           skip()) {
        if (at("case")) ++nested;
        if (at("end")) --nested;
      }
      results.push_back(unknown(cause, part, {value}));
    } else {
      list->push_back(value);
    }
  }
  in_item_ = was_in_item;
  Expr* expression = make(ExprKind::Case, start, {}, results);
  expression->controls = arena_.copy(conditions);
  return expression;
}

const Expr* Parser::parse_cast() {
  const size_t start = at_;
  const bool may_fail = at("cast");
  skip();
  std::string_view type;
  const Expr* value = in_brackets([&] {
    const Expr* operand = parse_expression();
    constexpr std::string_view kHelp = "write `cast(value as type)`";
    const bool may_be_other = at(",") && dialect_ == Dialect::Unknown;  // ClickHouse's `cast(a, 'type')`
    if (!accept("as"))
      return static_cast<const Expr*>(
          unknown(may_be_other ? give_up() : refuse_token(kHelp), start, {operand}));
    type = parse_type();
    // More words may follow a type, such as a format, and none of them is a column.
    if (at_any({",", "as"})) refuse_token(kHelp);
    while (!at_end()) skip();
    return operand;
  });
  return wrap(may_fail ? ExprKind::Cast : ExprKind::TryCast, start, type, value);
}

}  // namespace pipelint::sql
