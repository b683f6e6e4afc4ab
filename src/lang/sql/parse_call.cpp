#include "base/text.h"
#include "lang/sql/functions.h"
#include "lang/sql/parser.h"
#include "lang/sql/words.h"

namespace pipelint::sql {

// At the brackets after the name, if there are any.
Expr* Parser::parse_call(size_t start, ExprKind kind, std::string_view name) {
  ExprList arguments;
  ExprList controls;
  bool is_plain = false;
  if (at("(")) {
    const bool takes_query = at_any({"select", "with"}, 1) ||
                             (at("(", 1) && at_any({"union", "intersect", "except"}, past_brackets(1)));
    is_plain = !takes_query && !has_hole_between(at_ + 1, peek().partner);
    arguments = takes_query ? ExprList{parse_bracketed()}
                            : in_brackets([&] { return parse_arguments(name, controls, is_plain); });
  }
  Expr* call = make(kind, start, name, arguments);
  parse_call_suffixes(controls, *call);
  call->range = range_from(start);
  call->is_plain = is_plain;
  call->precedes_hole = peek().touches_hole;
  if (!controls.empty()) call->controls = arena_.copy(controls);
  return call;
}

// Besides commas, SQL separates arguments by words: `substring(a from 1 for 2)`.
Parser::ExprList Parser::parse_arguments(std::string_view function, ExprList& controls, bool& is_plain) {
  ExprList arguments;
  ExprList* list = &arguments;
  constexpr size_t kUsualCount = 4;
  arguments.reserve(kUsualCount);
  const bool has_keys = follows("{");
  const bool is_list = follows("[");
  accept("distinct");
  if (function == "trim" && !at_any({",", ")"}, 1)) accept_any({"both", "leading", "trailing"});
  if (at("all") && at_name(1)) skip();
  // Any other function may have a syntax of its own.
  const auto is_strict = [&] {
    return function.empty() || is_scalar(function) || is_aggregate(function) || needs_window(function);
  };
  while (!at_end()) {
    const bool at_parameter = at(":") && at(TokenKind::Word, 1) && (follows("(") || follows(","));
    if (accept_comma(arguments.empty() && controls.empty(), dialects::kNoCommaAfterLists)) continue;
    if (!at_parameter && at_any({"from", ":"})) {
      if (function.empty() && at("from")) refuse_token("a subquery starts with `select`");
      is_plain = false;
      skip();
      continue;
    }
    if (has_keys && at(":", 1) && !follows(":")) at_ += 2;
    if (at_any({"=>", ":="}, 1)) is_plain = false;
    const bool at_subquery = at_any({"select", "with"}, at("=>", 1) ? 2 : 0);
    if ((at_subquery || at("distinct")) && (!is_strict() || in(dialects::kBareSubqueries))) give_up();
    if (arguments.empty() && at("order") && needs_window(function) && accept_words({"order", "by"}))
      list = &controls;
    const size_t start = at_;
    const Expr* argument = parse_argument(function, arguments.size());
    skip_ordering();
    if (at_any({"ignore", "respect"}) && at("nulls", 1)) at_ += 2;
    if (at("as") && at_any({",", ")"}, 2)) {
      if (is_strict() && !function.empty() && !in(dialects::kAliasedArguments))
        refuse_token("an argument takes no alias");
      at_ += 2;
    }
    const size_t end = at_;
    if (function.starts_with("json") && at_any({"omit", "keep", "with", "without", "returning", "null",
                                                "error", "default", "empty", "format", "absent"})) {
      while (!at_end() && !at(",")) skip();  // options, which name no column
    }
    const bool is_separated = at_end() || at_any({",", "from", ":"}) ||
                              (!function.empty() && accept("for")) ||
                              accept_any({"placing", "limit", "separator"});
    const bool orders = !is_separated && (accept_words({"order", "by"}) || accept_words({"having", "max"}) ||
                                          accept_words({"having", "min"}));
    is_plain = is_plain && is_separated && at_ == end;
    if (!is_separated && !orders) {
      // Aggregates take clauses: `on overflow`, `where`, `group by`.
      const bool may_go_on = !is_strict() || (is_aggregate(function) && (at_clause() || at("on")));
      const Cause cause = may_go_on ? give_up() : refuse_token("a comma or an operator may be missing");
      const bool is_comprehension = is_list && at("for");  // `[a for a, i in list]`
      while (!at_end() && (is_comprehension || !at(","))) skip();
      argument = unknown(cause, start, {argument});
    }
    list->push_back(argument);
    if (orders) list = &controls;
  }
  return arguments;
}

const Expr* Parser::parse_argument(std::string_view function, size_t index) {
  if (at_any({"=>", ":="}, 1)) at_ += 2;
  const size_t start = at_;
  if (at_date_part(function, index) || (index == 0 && at_leading_keyword(function))) {
    skip();
    if (at("(")) skip();
    return make(ExprKind::Literal, start, spelling(range_from(start)));
  }
  if (const Expr* lambda = parse_lambda(function)) return lambda;
  if (at_any({"table", "model"}) && (at_name(1) || at(TokenKind::Relation, 1))) {
    return unknown(give_up(), start);
  }
  return parse_expression();
}

// `(a, b) -> a + b`, or DuckDB's `lambda a, b: a + b`. Null if neither is here.
const Expr* Parser::parse_lambda(std::string_view function) {
  const size_t start = at_;
  Names parameters;
  if (at("lambda") && at_name(1) && at_any({",", ":"}, 2)) {
    std::vector<Name> names;
    do {
      skip();
      names.push_back(parse_name());
    } while (at(","));
    parameters = arena_.copy(names);
  } else if (at_lambda(function)) {
    parameters = parse_name_list();
  } else {
    return nullptr;
  }
  skip();
  const Expr* body = parse_expression();
  Expr* lambda = wrap(ExprKind::Lambda, start, {}, body);
  lambda->path = parameters;
  return lambda;
}

// Whether the first argument is a date part or a type by its place alone, however it is spelt.
bool Parser::at_leading_keyword(std::string_view function) const {
  static const WordSet of_three(
      "dateadd datediff datediff_big date_bucket timeadd timediff timestampadd timestampdiff");
  static const WordSet of_two("date_part datepart datename datetrunc");
  if (!in(dialects::kLeadingDateParts) || !at(TokenKind::Word)) return false;
  size_t ahead = at("(", 1) ? past_brackets(1) : 1;
  if (!at(",", ahead)) return false;
  // MySQL's has the value first.
  if (is_one_of(function, {"convert", "try_convert"}))
    return is_type_name(peek().text) || !is_argument_keyword(peek(ahead + 1).text);
  if (ahead > 1) return false;
  if (!of_three.contains(function)) return of_two.contains(function);
  for (++ahead; !at(",", ahead) && !at(TokenKind::Close, ahead) && !at(TokenKind::End, ahead);)
    ahead = at(TokenKind::Open, ahead) ? past_brackets(ahead) : ahead + 1;
  return at(",", ahead);
}

bool Parser::at_date_part(std::string_view function, size_t index) const {
  static const WordSet part_first(
      "date_trunc date_part datepart datename dateadd datediff date_add date_diff timeadd timediff "
      "timestampadd timestampdiff");
  static const WordSet part_later(
      "date_trunc datetime_trunc timestamp_trunc time_trunc date_diff datetime_diff timestamp_diff time_diff "
      "last_day trunc");
  if (function.empty() || !at(TokenKind::Word)) return false;
  if (function == "extract") return index == 0;
  if (in(dialects::kQuotedDateParts) || !is_date_part(peek().text)) return false;
  const size_t after = at("week") && at("(", 1) ? past_brackets(1) : 1;
  if (!at_any({",", ")"}, after)) return false;
  if (index == 0) return dialect_ != Dialect::BigQuery && part_first.contains(function);
  if (function == "last_day") return true;
  const bool follows_string = tokens_.list[at_ - 2].kind == TokenKind::String && index == 1;
  const bool may_be_big_query =
      dialect_ == Dialect::BigQuery || (dialect_ == Dialect::Unknown && !follows_string);
  return may_be_big_query && part_later.contains(function) && index == (function.ends_with("diff") ? 2 : 1);
}

// `a -> b` is a lambda in some dialects and a JSON path in others.
bool Parser::at_lambda(std::string_view function) const {
  const size_t arrow = at("(") ? past_brackets(0) : 1;
  if (!at("->", arrow) || dialect_ == Dialect::Postgres || function.empty()) return false;
  if (dialect_ != Dialect::Unknown && dialect_ != Dialect::DuckDb) return true;
  static const WordSet takes_lambda(
      "transform filter reduce aggregate apply list_transform list_filter list_apply list_reduce "
      "array_reduce columns array_transform array_filter array_apply transform_values transform_keys "
      "map_filter zip_with");
  const bool looks_like_path = at(TokenKind::String, arrow + 1) || at(TokenKind::Number, arrow + 1);
  // ClickHouse's arrayMap() and its kin take the lambda first.
  const bool leads_with_lambda =
      function.starts_with("array") && !contains(function, "_") && function != "array";
  return !looks_like_path || leads_with_lambda || (takes_lambda.contains(function) && follows(","));
}

void Parser::parse_call_suffixes(ExprList& controls, Expr& call) {
  while (at(TokenKind::Word)) {
    if (at_any({"ignore", "respect"}) && at("nulls", 1)) {
      at_ += 2;
    } else if (at("from") && at_any({"first", "last"}, 1) && at_any({"over", "ignore", "respect"}, 2)) {
      skip();
      skip();
    } else if (!at_any({",", "from"}, 1) && accept("over")) {
      call.is_windowed = true;
      const bool is_listed = controls.empty() && at("(") && at_any({"partition", "order", ")"}, 1);
      if (!at("(")) {
        if (!at_name()) refuse_missing("a window");
        skip();
      } else if (const size_t keys = parse_window(controls); is_listed) {
        call.partition_keys = static_cast<uint32_t>(keys);
      }
    } else if (accept_words({"within", "group"}) || (at("(", 1) && accept("filter"))) {
      at("(") ? static_cast<void>(parse_window(controls)) : skip();
    } else {
      return;
    }
  }
}

}  // namespace pipelint::sql
