#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"
#include "lang/sql/parser.h"
#include "lang/sql/placeholder.h"
#include "lang/sql/words.h"

// Tells why the parser could not go on: for a hole, for syntax that it lacks, or for a mistake. It is a
// mistake only among tokens whose every use the parser knows.
namespace pipelint::sql {
namespace {

// In tokens, on either side of the one that does not fit.
constexpr size_t kLookBack = 2;
constexpr size_t kLongestInterval = 8;

bool is_common_operator(std::string_view text) {
  return is_one_of(text, {"=", "<", ">", "<=", ">=", "<>", "!=", "+", "-", "*", "/", "||", "::", "=>"});
}

// `7d` and `1st` are names in some dialects.
bool is_plain_number(std::string_view text) {
  return text.starts_with("0x") || std::ranges::all_of(text, [](char c) { return is_digit(c) || c == '.'; });
}

}  // namespace

std::string Parser::quote(size_t index) const {
  constexpr size_t kLongest = 40;
  const Token& token = tokens_.list[index];
  if (token.kind == TokenKind::End) return "the end of the query";
  if (token.kind == TokenKind::Relation) return "a table";
  const std::string_view text = spelling(token.range);
  if (has_placeholder(text) || text.size() > kLongest || text.find_first_of("\n`") != std::string_view::npos)
    return token.kind == TokenKind::String   ? "a string"
           : token.kind == TokenKind::Quoted ? "a name"
                                             : "a value";
  return fmt::format("`{}`", text);
}

// A hole in nested brackets is taken to keep to them.
bool Parser::has_hole_between(size_t first, size_t last) const {
  for (size_t i = first; tokens_.has_holes && i <= std::min(last, last_); ++i) {
    const Token& token = tokens_.list[i];
    if (token.touches_hole) return true;
    if (token.kind == TokenKind::Open) i = token.partner;
  }
  return false;
}

// Whether the token's clause has a hole before it, or the next token is one.
bool Parser::is_near_hole(size_t index) const {
  if (!tokens_.has_holes) return false;
  if (tokens_.list[index].touches_hole || tokens_.list[std::min(index + 1, last_)].touches_hole) return true;
  for (size_t i = index; i-- > 0;) {
    const Token& token = tokens_.list[i];
    if (token.touches_hole) return true;
    if (token.kind == TokenKind::Open || is_one_of(token.text, {"select", "from", "where"}))
      return i > 0 && tokens_.list[i - 1].touches_hole;
    if (token.kind == TokenKind::Close) i = token.partner;
  }
  return false;
}

// Whether a reserved word stands where it may be a column or an alias, in a dialect that lets it.
bool Parser::may_be_name(size_t index) const {
  const Token& token = tokens_.list[index];
  if (index == 0 || token.kind != TokenKind::Word || !token.is_reserved()) return false;
  const Token& before = tokens_.list[index - 1];
  const Token& next = tokens_.list[index + 1];
  const bool ends_item = is_one_of(next.text, {",", "from"});
  if (in(dialects::kKeywordAliases) && in_item_ && ends_item &&
      !is_one_of(token.text, {"as", "from", "where"}))
    return true;
  if (!in(dialects::kKeywordColumns)) return false;
  const bool follows_operator = before.kind == TokenKind::Symbol || before.kind == TokenKind::Open ||
                                before.is_reserved() || before.text == "by";
  if (!follows_operator)
    return is_one_of(token.text, {"in", "is"}) &&
           is_one_of(next.text, {"on", "join", "left", "inner", "where"});
  const bool goes_on = next.kind == TokenKind::Symbol || next.kind == TokenKind::Close ||
                       is_one_of(next.text, {"as", "from", "is", "in"});
  if (goes_on || token.text != "from") return goes_on;
  const bool is_table = next.kind == TokenKind::Relation || next.kind == TokenKind::Open;
  return !is_table &&
         (before.text != "," || is_one_of(tokens_.list[std::min(index + 2, last_)].text, {",", "from"}));
}

// Whether the token may be part of some dialect's syntax that the parser lacks.
bool Parser::is_rare(size_t index) const {
  const Token& token = tokens_.list[index];
  if (token.kind == TokenKind::End) return false;
  const Token& next = tokens_.list[index + 1];
  switch (token.kind) {
    case TokenKind::Word: {
      if (!is_ascii(token.text)) return true;  // it may be a space
      if (next.text == "." || (index > 0 && tokens_.list[index - 1].text == ".")) return false;
      if (token.text == "not") return next.text == "null";
      if (token.text == "with" && next.text == "(" && in(dialects::kWithExpressions)) return true;
      if (token.text == "using") return next.text != "(";
      if (token.text == "at") return next.text != "time";
      if (token.text == "all")
        return next.text != "select" && (index == 0 || tokens_.list[index - 1].text != "union");
      if (token.text == "array" && next.text != "[") return true;
      return is_rare_keyword(token.text, dialect_) || may_be_name(index);
    }
    case TokenKind::Number: return !is_plain_number(token.text);
    case TokenKind::Symbol: {
      if (is_one_of(token.text, {",", "."})) return false;
      // It may be one operator: Postgres's `||/`, Snowflake's `> =`.
      const bool joins_next =
          is_common_operator(next.text) && (token.range.end == next.range.begin ||
                                            (is_one_of(token.text, {"<", ">"}) && token.text != next.text));
      return joins_next || !is_common_operator(token.text);
    }
    case TokenKind::Open: return token.text != "(";
    case TokenKind::Parameter:
    case TokenKind::Value:
    case TokenKind::Star: return true;
    default: return false;
  }
}

bool Parser::is_near_rare_syntax() const {
  for (size_t i = at_ - std::min(at_, kLookBack); i <= std::min(at_ + 1, last_); ++i) {
    if (is_rare(i)) return true;
  }
  for (size_t i = at_ - std::min(at_, kLongestInterval); i < at_; ++i) {
    const bool has_unit = is_date_part(tokens_.list[at_ - 1].text) || is_date_part(peek().text) || at("to");
    if (tokens_.list[i].text == "interval" && (has_unit || i + 2 >= at_)) return true;
  }
  if (at("with") && !at("as", 2)) return true;
  if (at(TokenKind::String) && in(dialects::kStringAliases) && in_item_ && at_any({",", "from"}, 1))
    return true;
  if (at("as") && follows(")") && at_any({"|>", "union"}, 2)) return true;
  // ClickHouse has `f(a)(b)`, Snowflake `identifier('f')(a)`, and Spark column names without a table's.
  return at("(") && follows(")") && in(dialects::kBracketsMayFollow);
}

// Only the first error is told, but a later one may leave the meaning open where the first did not.
Cause Parser::spoil_tree() {
  if (error_) error_->spoils_tree = true;
  return Cause::Error;
}

Cause Parser::give_up() {
  if (is_lost_) return *is_lost_;
  is_lost_ = is_near_hole(at_) ? Cause::Hole : Cause::Unsupported;
  if (is_lost_ == Cause::Unsupported && !unsupported_) unsupported_ = peek().range;
  return *is_lost_;
}

Cause Parser::refuse(size_t index, std::string message, std::string_view help) {
  if (error_) return spoil_tree();
  if (!is_lost_ && is_near_hole(index)) is_lost_ = Cause::Hole;
  if (is_lost_ || tokens_.is_ambiguous) return give_up();
  index = std::min(index, last_ > 0 ? last_ - 1 : 0);
  const Range range = tokens_.list[index].range;
  const size_t first = index - std::min(index, kLookBack);
  error_ = Fault{.message = std::move(message),
                 .help = std::string(help),
                 .range = range,
                 .context = {tokens_.list[first].range.begin,
                             tokens_.list[std::max(index, std::min(at_, last_ - 1))].range.end},
                 .spoils_tree = true};
  return Cause::Error;
}

void Parser::refuse_in(Dialects refusing, size_t index, std::string message, std::string_view help) {
  if (error_ || !in(refusing)) return;
  refuse(index, std::move(message), help);
  if (!error_) return;
  error_->spoils_tree = false;
  error_->is_of_dialect = !refusing.has(Dialect::Unknown);
}

Cause Parser::refuse_token(std::string_view help) {
  if (error_) return spoil_tree();
  if (is_lost_ || is_near_rare_syntax()) return give_up();
  // A misspelt keyword is taken for an alias, which hides the mistake until the next token.
  for (size_t index = at_ - std::min<size_t>(at_, 1); index <= at_; ++index) {
    const Token& token = tokens_.list[index];
    const bool is_bare = token.kind == TokenKind::Word && tokens_.list[index + 1].text != "." &&
                         (index == 0 || !is_one_of(tokens_.list[index - 1].text, {".", "as"}));
    const std::string_view meant = is_bare ? misspelt_keyword(token.text) : "";
    if (meant.empty()) continue;
    if (is_near_hole(at_)) return give_up();
    return refuse(index, fmt::format("{} is not a keyword", quote(index)),
                  fmt::format("did you mean `{}`?", meant));
  }
  if (at_ == 0)
    return refuse(at_, fmt::format("a query cannot start with {}", quote(at_)),
                  "start it with `select` or `with`");
  if (at(TokenKind::End)) return refuse(at_, fmt::format("nothing follows {}", quote(at_ - 1)), help);
  return refuse(at_, fmt::format("{} cannot follow {}", quote(at_), quote(at_ - 1)), help);
}

Cause Parser::refuse_missing(std::string_view what) {
  if (error_) return spoil_tree();
  if (is_lost_ || at_ == 0 || is_rare(at_) || is_rare(at_ - 1) || is_near_hole(at_)) return give_up();
  if (at_ > 1 && tokens_.list[at_ - 2].kind == TokenKind::Word && is_rare(at_ - 2)) return give_up();
  return refuse(at_ - 1, fmt::format("{} is missing between {} and {}", what, quote(at_ - 1), quote(at_)),
                "add it, or remove what is left over");
}

// Moves past a comma of a list, which must have an item on each side.
bool Parser::accept_comma(bool is_first, Dialects refusing_last) {
  if (!accept(",")) return false;
  if (is_first) {
    if (at_ < 2 || !may_be_name(at_ - 2) || is_one_of(tokens_.list[at_ - 2].text, {"select", "distinct"}))
      refuse_in(dialects::kAll, at_ - 1, "a list starts with a comma", "remove the comma");
  } else if (at_clause() && in(refusing_last) && !is_rare(at_) && !at("(", at("from") ? 0 : 1)) {
    refuse_in(refusing_last, at_ - 1, fmt::format("a comma stands before {}", quote(at_)),
              "remove the comma");
  }
  return true;
}

void Parser::refuse_reserved_name() {
  refuse(at_, fmt::format("{} is a reserved word, and stands where a name should", quote(at_)),
         "add what is missing, or put the name in quotes");
}

}  // namespace pipelint::sql
