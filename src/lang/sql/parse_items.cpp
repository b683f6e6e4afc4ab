#include <algorithm>

#include "lang/sql/functions.h"
#include "lang/sql/parser.h"
#include "lang/sql/placeholder.h"

namespace pipelint::sql {
namespace {

// Whether one item may give several columns, whatever its alias: DuckDB's `columns()` and recursive
// `unnest()`.
bool may_expand(const Expr& value, Dialect dialect) {
  if (dialect != Dialect::DuckDb || (value.kind != ExprKind::Call && value.kind != ExprKind::Cast))
    return false;
  if (value.kind == ExprKind::Call && value.text == "columns") return true;
  if (value.kind == ExprKind::Call && value.text == "unnest" && value.operands.size() > 1) return true;
  return std::any_of(value.operands.begin(), value.operands.end(),
                     [&](const Expr* operand) { return may_expand(*operand, dialect); });
}

}  // namespace

std::span<const SelectItem> Parser::parse_select_items() {
  std::vector<SelectItem> items;
  skip_select_options();
  in_item_ = true;
  while (!at_clause()) {
    if (!accept_comma(items.empty(), dialects::kNoCommaAfterItems)) parse_select_item(items);
  }
  in_item_ = false;
  return arena_.copy(items);
}

// What T-SQL, MySQL and Oracle allow before the first item.
void Parser::skip_select_options() {
  const bool has_count = at("(", 1) || at(TokenKind::Hole, 1) || at(TokenKind::Value, 1);
  if (has_count && accept("top")) skip();
  if (dialect_ != Dialect::Unknown) return;
  if (!follows("select") && !follows("distinct") && !at_any({",", "as", "from"}, 1)) accept("percent");
  accept_words({"with", "ties"});
  while (at_any({"unique", "distinctrow", "straight_join", "high_priority", "sql_no_cache",
                 "sql_calc_found_rows", "sql_big_result", "sql_small_result", "sql_buffer_result"}) &&
         (at_name(1) || at("*", 1))) {
    skip();
  }
}

// DuckDB's `name: value` and T-SQL's `name = value`.
bool Parser::at_leading_alias() const {
  if (dialect_ == Dialect::DuckDb) return at(":", 1) && at_name();
  if (dialect_ != Dialect::Unknown || !at("=", 1) || !at_name()) return false;
  // Elsewhere it is a comparison, which then has an alias at its end.
  size_t ahead = 2;
  while (!at_any({",", "from", "as"}, ahead) && !at(TokenKind::Close, ahead) && !at(TokenKind::End, ahead))
    ahead = at(TokenKind::Open, ahead) ? past_brackets(ahead) : ahead + 1;
  return !at("as", ahead);
}

void Parser::parse_select_item(std::vector<SelectItem>& items) {
  const size_t start = at_;
  SelectItem item;
  if (at(TokenKind::Star)) {
    item.star = parse_star_placeholder();
  } else if (at_star()) {
    item.star = parse_star();
  } else {
    if (at_leading_alias()) {
      item.alias = parse_name();
      skip();
    }
    item.value = parse_expression();
    // Without an AS, a hole is no value: it may be many items, and end in a comma.
    const bool is_hole = at_ == start + 1 && tokens_.list[start].kind == TokenKind::Hole;
    if (is_hole && !at("as")) {
      items.push_back({range_from(start)});
      if (at_name() && at_any({",", "from"}, 1)) items.push_back({peek().range, item.value, parse_name()});
      return;
    }
    if (at("as") && at("(", 1) && item.value->kind == ExprKind::Call && returns_columns(item.value->text)) {
      skip();  // Spark's `explode(pairs) as (key, value)`
      for (const Name& alias : parse_name_list()) items.push_back({range_from(start), item.value, alias});
      return;
    }
    if (const Name alias = parse_alias(); !alias.text.empty()) item.alias = alias;
  }
  item.range = range_from(start);
  if (at_item_end()) {
    items.push_back(item);
    if (item.value != nullptr && may_expand(*item.value, dialect_)) items.push_back({item.range});
  } else {
    recover_select_item(start, item, items);
  }
}

void Parser::recover_select_item(size_t start, SelectItem item, std::vector<SelectItem>& items) {
  const size_t rest = at_;
  if (at(TokenKind::Hole)) {
    skip();
    if (at_item_end() || item.star != nullptr || !item.alias.text.empty()) {
      items.push_back(item);
      items.push_back({range_from(rest)});
      return;
    }
  }
  // A star can have a pattern, a cast or an alias.
  const bool may_go_on =
      item.star != nullptr && at_any({"like", "ilike", "not", "as", "::"}) && !at(TokenKind::Relation, 1);
  const Cause cause = may_go_on ? give_up() : refuse_token("a comma or an operator may be missing");
  skip_item();
  const ExprList understood = item.value != nullptr ? ExprList{item.value} : ExprList{};
  item = {range_from(start), unknown(cause, start, understood)};
  const Token& last = tokens_.list[at_ - 1];
  const bool has_alias = at_ >= rest + 2 && tokens_.list[at_ - 2].text == "as" &&
                         (last.kind == TokenKind::Word || last.kind == TokenKind::Quoted);
  if (has_alias) {
    --at_;
    item.alias = parse_name();
  }
  items.push_back(item);
  if (!has_alias || has_placeholder(spelling(range_from(rest)))) items.push_back({range_from(start)});
}

Name Parser::parse_alias() {
  if (!accept("as")) return at_name() && !at_clause() ? parse_name() : Name{};
  if (at(TokenKind::Open)) {  // Spark's `as (a, b)`
    give_up();
    return {};
  }
  if (at_end() || at(TokenKind::Symbol) || at(TokenKind::Number) || at(TokenKind::Relation)) {
    refuse_missing("an alias");
  } else if (in(dialects::kNoReservedAfterAs) &&
             at_any({"as", "from", "group", "order", "select", "where"})) {
    refuse_reserved_name();
  }
  return parse_name();
}

bool Parser::at_star() const {
  size_t ahead = 0;
  while (at(".", ahead + 1) && !at(TokenKind::Open, ahead) && !at("*", ahead)) ahead += 2;
  return at("*", ahead);
}

// Databricks's `except (address.city)`, which keeps the column and drops a field of it.
bool Parser::excepts_field() const {
  for (size_t i = at_ + 1; i < peek(1).partner; ++i) {
    if (tokens_.list[i].text == ".") return true;
  }
  return false;
}

const Star* Parser::parse_star() {
  Star* star = arena_.make<Star>();
  std::vector<Name> qualifier;
  while (!accept("*")) {
    qualifier.push_back(parse_name());
    accept(".");
  }
  star->qualifier = arena_.copy(qualifier);
  while (true) {
    if (at("exclude") || (at("except") && at("(", 1) && !at("select", 2) && !excepts_field())) {
      skip();
      star->except = parse_name_list();
    } else if (accept("replace")) {
      star->replace = parse_aliased_list();
    } else if (accept("rename")) {
      star->rename = parse_aliased_list();
    } else {
      return star;
    }
  }
}

// The arguments are those that star_text() writes.
const Star* Parser::parse_star_placeholder() {
  Star* star = arena_.make<Star>();
  Source* relation = arena_.make<Source>();
  star->relation = relation;
  skip();
  if (!at("(")) return star;
  return in_brackets([&] {
    const size_t start = at_;
    is_lost_ = Cause::Hole;  // the text is ours
    parse_table(*relation);
    relation->range = range_from(start);
    skip_item();
    std::vector<Name> names;
    while (accept(",")) names.push_back(parse_name());
    constexpr size_t kFixed = 4;
    names.resize(std::max(names.size(), kFixed));
    const Names arguments = arena_.copy(names);
    if (!arguments[0].text.empty()) star->qualifier = arguments.first(1);
    star->prefix = arguments[1].text;
    star->suffix = arguments[2].text;
    star->only = arguments[3].text == "only";
    star->except = arguments.subspan(kFixed);
    return star;
  });
}

// `(value as name, ...)` or one such pair. An entry that is not understood has no alias.
std::span<const Aliased> Parser::parse_aliased_list() {
  std::vector<Aliased> list;
  const auto parse_one = [&] {
    const Expr* value = parse_expression();
    list.push_back({value, parse_alias()});
  };
  if (!at("(")) {
    parse_one();
    return arena_.copy(list);
  }
  return in_brackets([&] {
    while (!at_end()) {
      parse_one();
      const size_t rest = at_;
      if (!at_end() && !at(",")) {
        const Cause cause = give_up();
        while (!at_end() && !at(",")) skip();
        list.push_back({unknown(cause, rest)});
      }
      accept(",");
    }
    return arena_.copy(list);
  });
}

}  // namespace pipelint::sql
