#include <fmt/core.h>

#include <unordered_set>

#include "base/text.h"
#include "lang/sql/parser.h"
#include "lang/sql/placeholder.h"
#include "lang/sql/words.h"

namespace pipelint::sql {

const Query* Parser::parse_query() {
  const size_t start = at_;
  const Level level(*this);
  if (level.too_deep()) {
    const Cause cause = give_up();
    while (!at_end()) skip();
    return unknown_query(cause, start);
  }
  Query* query = arena_.make<Query>();
  const bool is_recursive = at("with") && at("recursive", 1);
  query->ctes = parse_ctes();
  parse_query_body(*query);
  query->is_recursive = is_recursive;
  return query;
}

const Query* Parser::parse_whole_query() {
  const Query* query = parse_query();
  if (!at_end()) refuse_token("remove it, or add what should come before it");
  return query;
}

const Query* Parser::unknown_query(Cause cause, size_t start) {
  return arena_.make<Query>(Query{.range = range_from(start), .cause = cause});
}

bool Parser::at_cte() const {
  if (!at_name() && !at(TokenKind::Hole) && !at(TokenKind::Value)) return false;
  if (at("values") && at("(", 1) && !follows("with") && !follows(",")) return false;
  const size_t as = at("(", 1) ? past_brackets(1) : 1;
  return at("as", as) && (at_any({"(", "materialized", "not"}, as + 1) || at(TokenKind::Hole, as + 1));
}

// A hole before a query or among its CTEs is taken for more CTEs, and becomes one without a name.
std::span<const Cte> Parser::parse_ctes() {
  std::vector<Cte> ctes;
  std::unordered_set<std::string_view> names;
  bool has_with = false;
  while (true) {
    if (at("with")) {
      if (has_with)
        refuse_in(dialects::kStrictCteList, at_, "a query has a second `with`", "join the CTEs by a comma");
      has_with = true;
      skip();
      if (!at_cte()) accept("recursive");
    } else if (at_cte()) {
      check_cte_start(has_with, ctes.empty());
      if (at(TokenKind::Word) && !names.insert(peek().text).second && !has_placeholder(peek().text))
        refuse_in(dialects::kStrictCteList, at_, fmt::format("two CTEs are named {}", quote(at_)),
                  "rename or remove one");
      ctes.push_back(parse_cte());
    } else if (at(TokenKind::Hole)) {
      const size_t start = at_++;
      if (at_end() || at_set_operator() || (at_clause() && !at("select"))) {
        at_ = start;
        break;
      }
      ctes.push_back({.query = unknown_query(Cause::Hole, start)});
    } else if (ctes.empty() || !accept(",")) {
      break;
    }
  }
  if (!has_with || at(TokenKind::Hole)) return arena_.copy(ctes);
  if (ctes.empty() || (follows(",") && !at_query() && !at("("))) {
    refuse_broken_cte();
  } else if (follows(",")) {
    refuse_in(dialects::kNoCommaAfterCtes, at_ - 1, "a comma follows the last CTE", "remove the comma");
  }
  return arena_.copy(ctes);
}

void Parser::check_cte_start(bool has_with, bool is_first) {
  if (is_first && !has_with) {
    refuse_in(dialects::kAll, at_, "`with` is missing before the first CTE", "add it");
  } else if (!is_first && !follows(",") && !follows("with")) {
    refuse_in(dialects::kStrictCteList, at_, "a comma is missing before this CTE",
              "add it after the one before");
  }
}

// Where a CTE should start, and does not.
void Parser::refuse_broken_cte() {
  const size_t start = at_;
  const bool may_be_other = dialect_ == Dialect::Unknown && !at_name();  // ClickHouse's `with 1 as n`
  if (may_be_other || at("(") || (at("(", 1) && !in(dialects::kCteNeedsAs)) || at(TokenKind::String)) {
    give_up();
    return;
  }
  if (at_name()) skip();
  if (at_ > start && !at("as", 1)) accept("as");
  refuse_token("write a CTE as `name as (select ...)`");
  at_ = start;
}

Cte Parser::parse_cte() {
  Cte cte{parse_name()};
  if (at("(")) cte.columns = parse_name_list();
  accept("as");
  accept("not");
  accept("materialized");
  if (at("(")) {
    cte.query = in_brackets([&] { return parse_whole_query(); });
  } else {
    const size_t start = at_;
    const Cause cause = give_up();
    skip();
    cte.query = unknown_query(cause, start);
  }
  if (!at_any({"cycle", "search"})) return cte;
  // Each of these clauses adds the columns that it sets and uses.
  std::vector<Name> added;
  while (!at_end() && !at("select") && !(follows(",") && at_cte())) {
    if (accept_any({"set", "using"})) {
      added.push_back(parse_name());
    } else {
      skip();
    }
  }
  cte.added_columns = arena_.copy(added);
  return cte;
}

void Parser::parse_query_body(Query& query) {
  const size_t start = at_;
  std::vector<Branch> branches;
  ExprList order_by;
  Branch branch;
  do {
    branch.query = parse_query_term();
    branches.push_back(branch);
    const size_t tail = at_;
    parse_query_tail(order_by);
    if (at_ > tail && at_set_operator() && !has_hole_between(tail, at_)) {
      refuse_in(dialects::kBranchOrderNeedsBrackets, tail,
                fmt::format("{} stands before {}", quote(tail), quote(at_)),
                "move it to the end, or put this branch in brackets");
    }
  } while (parse_set_operator(branch));

  // What is left may do anything to the columns, as the pipe syntax does.
  const size_t rest = at_;
  const bool statement_goes_on = at_any({"on", "returning", "with", "when"}) && depth_ == 1;
  if (!at_end() && !statement_goes_on) {
    const Cause cause = refuse_token("remove it, or add what should come before it");
    while (!at_end()) skip();
    branches.push_back({unknown_query(cause, rest), true});
  }

  const Query& first = *branches[0].query;
  if (branches.size() == 1 && first.ctes.empty() && first.order_by.empty()) {
    query = {first.kind, {}, query.ctes, first.select, first.rows, first.branches};
    query.cause = first.cause;
    query.odd_row = first.odd_row;
  } else {
    query.kind = QueryKind::Set;
    query.branches = arena_.copy(branches);
  }
  query.range = range_from(start);
  query.order_by = arena_.copy(order_by);
}

bool Parser::parse_set_operator(Branch& branch) {
  branch = {};
  const bool after_hole = at_ > 0 && tokens_.list[at_ - 1].kind == TokenKind::Hole;
  if (after_hole && at("select")) return true;
  if (!at_set_operator()) return false;
  while (accept_any({"full", "left", "inner", "outer"})) branch.by_name = true;
  branch.filters = !at("union");
  skip();
  if (!accept_any({"all", "distinct"})) {
    refuse_in(dialects::kUnionNeedsQuantifier, at_ - 1,
              fmt::format("{} lacks `all` or `distinct`", quote(at_ - 1)), "add one of them");
  }
  accept("strict");
  if (accept_words({"by", "name"}) || accept("corresponding")) branch.by_name = true;
  if (branch.by_name && at_any({"by", "on"})) give_up();
  return true;
}

const Query* Parser::parse_query_term() {
  while (at(TokenKind::Hole) && at("select", 1)) skip();
  const size_t start = at_;
  if (at("(")) return in_brackets([&] { return parse_whole_query(); });
  if (at("with")) return parse_query();

  Query* query = arena_.make<Query>();
  if (at_any({"select", "from", "table"})) {
    query->kind = QueryKind::Select;
    query->select = parse_select();
  } else if (accept("values")) {
    query->kind = QueryKind::Values;
    parse_rows(*query);
  } else {
    query->cause = at_end() ? refuse_missing("a query") : refuse_token("a query starts with `select`");
    while (!at_end() && !at_set_operator()) skip();
  }
  query->range = range_from(start);
  return query;
}

void Parser::parse_query_tail(ExprList& order_by) {
  while (true) {
    if (at_any({"order", "cluster", "distribute", "sort"}) && at("by", 1)) {
      at_ += 2;
      for (const Expr* key : parse_expression_list(List::Order)) order_by.push_back(key);
    } else if (accept_any({"limit", "offset"})) {
      parse_row_count();
    } else if (accept_any({"fetch", "for"})) {
      while (!at_clause()) skip();
    } else if (at(TokenKind::Hole)) {
      skip();
    } else {
      return;
    }
  }
}

void Parser::parse_row_count() {
  const bool is_number = at(TokenKind::Number);
  if (is_number) skip();
  if (is_number && (at_name() || at_any({"and", "or"})) && !at_clause() && !at_any({"row", "rows", "by"}))
    refuse_token("remove it, or move it before `limit`");
  while (!at_clause()) skip();
}

const Select* Parser::parse_select() {
  Select* select = arena_.make<Select>();
  const size_t start = at_;
  if (at("from"))
    refuse_in(dialects::kNoFromFirst, at_, "`select` is missing before `from`", "add `select *`");
  if (accept_any({"from", "table"})) select->from = parse_sources();
  if (accept("select")) {
    parse_select_head(*select);
  } else {
    select->items =
        arena_.copy(std::vector{SelectItem{.range = range_from(start), .star = arena_.make<Star>()}});
  }
  const size_t items_end = at_;
  if (accept("into")) skip_item();
  if (accept("from")) select->from = parse_sources();
  const size_t grouping = parse_select_clauses(*select);
  select->range = range_from(start);
  select->is_guessed = is_lost_ == Cause::Unsupported;
  select->hides_grouping =
      has_hole_between(start, items_end) || has_hole_between(std::max(grouping, items_end), at_);
  return select;
}

void Parser::parse_select_head(Select& select) {
  const size_t start = at_;
  if (accept_words({"distinct", "on"}) && at("("))
    select.distinct_on = arena_.copy(ExprList{parse_bracketed()});
  select.is_distinct = at("distinct");
  accept_any({"distinct", "all"});
  if (at("top") && at(TokenKind::Number, 1)) at_ += 2;
  accept_words({"as", "struct"});
  const bool as_value = accept_words({"as", "value"});
  select.items = parse_select_items();
  if (select.items.empty() && in(dialects::kNoEmptySelect)) refuse_missing("a column");
  if (!as_value) return;
  // The columns are the fields of the one value.
  std::vector<SelectItem> items(select.items.begin(), select.items.end());
  for (SelectItem& item : items) {
    if (item.value != nullptr) item = {item.range, wrap(ExprKind::Field, start, {}, item.value)};
  }
  items.push_back({range_from(start)});
  select.items = arena_.copy(items);
}

// Gives the position of GROUP BY, or zero.
size_t Parser::parse_select_clauses(Select& select) {
  ExprList clauses;
  ExprList group_by;
  ExprList having;
  ExprList qualify;
  size_t grouping = 0;
  const auto parse_into = [&](ExprList& expressions, List list) {
    accept("distinct");
    for (const Expr* expression : parse_expression_list(list)) expressions.push_back(expression);
  };
  while (true) {
    if (at("where")) {
      if (select.where != nullptr)
        refuse(at_, "a select has a second `where`", "join the conditions by `and`");
      if (grouping > 0) refuse(at_, "`where` follows `group by`", "move it before, or use `having`");
      const size_t start = ++at_;
      const Exprs conditions = parse_expression_list(List::Condition);
      select.where = conditions.size() == 1
                         ? conditions[0]
                         : unknown(give_up(), start, {conditions.begin(), conditions.end()});
    } else if (at("group") && at("by", 1)) {
      if (grouping > 0) refuse(at_, "a select has a second `group by`", "join the lists by a comma");
      grouping = at_;
      at_ += 2;
      parse_into(group_by, List::Keys);
    } else if (accept("having")) {
      parse_into(having, List::Condition);
    } else if (accept("qualify")) {
      if (!at_clause())
        refuse_in(dialects::kNoQualify, at_ - 1, "this warehouse has no `qualify`",
                  "filter in an outer query");
      parse_into(qualify, List::Condition);
    } else if (accept_words({"connect", "by"}) || accept_words({"start", "with"})) {
      parse_into(clauses, List::Keys);
    } else if (accept("window")) {
      parse_named_windows(clauses);
    } else {
      break;
    }
  }
  select.clauses = arena_.copy(clauses);
  select.group_by = arena_.copy(group_by);
  select.having = arena_.copy(having);
  select.qualify = arena_.copy(qualify);
  return grouping;
}

void Parser::parse_named_windows(ExprList& controls) {
  while (!at_clause()) {
    at("(") ? static_cast<void>(parse_window(controls)) : skip();
  }
}

// Lists of a hundred thousand rows are ordinary, and rows of literals teach nothing after the first.
bool Parser::at_literal_row() const {
  if (!at("(")) return false;
  for (size_t i = at_; i < peek().partner; ++i) {
    const Token& token = tokens_.list[i];
    if (token.kind == TokenKind::Quoted) return false;
    if (token.kind != TokenKind::Word || token.spelling.is_in({"null", "true", "false", "as"})) continue;
    const Token& next = tokens_.list[i + 1];
    const bool is_type = tokens_.list[i - 1].spelling.is_in({"as", "::"}) || next.kind == TokenKind::String;
    if (!is_type && (next.kind != TokenKind::Open || token.spelling == "select")) return false;
  }
  return true;
}

// The length of a row that is nothing but literals between commas; zero for any other.
size_t Parser::plain_row_length() const {
  size_t length = 0;
  for (size_t ahead = 1;; ahead += 2) {
    if (at(TokenKind::Word, ahead) && at(TokenKind::String, ahead + 1) && is_type_name(peek(ahead).text))
      ++ahead;
    if (at("-", ahead)) ++ahead;
    if (!at(TokenKind::String, ahead) && !at(TokenKind::Number, ahead) &&
        !at_any({"null", "true", "false"}, ahead))
      return 0;
    ++length;
    if (at(TokenKind::Close, ahead + 1)) return length;
    if (!at(",", ahead + 1)) return 0;
  }
}

void Parser::parse_rows(Query& query) {
  std::vector<Exprs> rows;
  size_t first_length = 0;
  while (true) {
    const size_t start = at_;
    const bool is_kept = rows.empty() || !at_literal_row();
    size_t length = is_kept ? 0 : plain_row_length();
    if (length > 0) {
      skip();
    } else if (at("(") && !at_any({"select", "with"}, 1) && !at_any({"::", "."}, past_brackets(0))) {
      const Exprs row = in_brackets([&] { return parse_expression_list(List::Row); });
      if (is_kept) rows.push_back(row);
      if (!has_hole_marker(spelling(range_from(start)))) length = row.size();
    } else if (!at_clause()) {
      rows.push_back(arena_.copy(ExprList{parse_expression()}));
    }
    if (first_length == 0) first_length = length;
    if (length > 0 && length != first_length && query.odd_row == nullptr && !is_lost_)
      query.odd_row = arena_.make<Range>(range_from(start));
    while (at(TokenKind::Hole)) skip();
    if (accept_comma(rows.empty(), dialects::kNoCommaAfterLists)) continue;
    if (!at("(")) break;
    const bool may_be_names = at_name(1) && at_any({",", ")"}, 2) && !at("null", 1);
    if (may_be_names) give_up();
    refuse_in(dialects::kAll, at_, "a comma is missing before this row", "add it after the row before");
  }
  // Spark lets the rows have an alias.
  if (dialect_ != Dialect::Postgres && (at("as") || (at_name() && !at_clause()))) give_up();
  query.rows = arena_.copy(rows);
}

}  // namespace pipelint::sql
