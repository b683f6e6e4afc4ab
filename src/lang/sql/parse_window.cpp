#include "lang/sql/parser.h"
#include "lang/sql/words.h"

// The brackets of OVER, WITHIN GROUP and FILTER.
namespace pipelint::sql {

// Gives the number of partition keys.
size_t Parser::parse_window(ExprList& controls) {
  const bool is_filter = follows("filter");
  return in_brackets([&] {
    const auto at_frame = [&] { return at_any({"rows", "range", "groups"}); };
    const bool is_named_partition = at("partition") && at("by", 2) && in(dialects::kPartitionIsName);
    if (is_named_partition || (at_name() && !at("by", 1) && !at_frame() && !at_any({"partition", "order"})))
      skip();  // another window
    size_t keys = 0;
    while (!at_end()) {
      if (at("by", 1) && at_any({"partition", "order", "distribute", "sort", "cluster"})) {
        const bool partitions = at("partition");
        at_ += 2;
        const size_t count = parse_window_keys(controls);
        if (partitions) keys += count;
      } else if (accept("where") || (is_lost_ && accept_any({"by", ","}))) {
        parse_window_keys(controls);
      } else if (at_frame()) {
        parse_frame();
      } else {
        // DuckDB's FILTER needs no WHERE, and Trino's windows can hold patterns.
        const bool may_be_other = is_filter || at("measures");
        may_be_other && !at("by", 1) && !at("by") ? give_up()
                                                  : refuse_token("write `(partition by ... order by ...)`");
        skip();
      }
    }
    return keys;
  });
}

size_t Parser::parse_window_keys(ExprList& controls) {
  size_t count = 0;
  do {
    if (count > 0 && at_clause()) break;
    const size_t start = at_;
    const Expr* key = parse_expression();
    skip_ordering();
    const bool is_whole = at_end() || at_any({",", "order", "sort", "rows", "range", "groups"});
    if (!is_whole)
      key = unknown(at("measures") ? give_up() : refuse_token("a comma or an operator may be missing"), start,
                    {key});
    controls.push_back(key);
    ++count;
  } while (accept_comma(false, dialects::kNoCommaAfterLists));
  return count;
}

// A frame names no columns.
void Parser::parse_frame() {
  skip();
  const bool has_two_bounds = accept("between");
  const bool is_whole = parse_frame_bound() && (!has_two_bounds || (accept("and") && parse_frame_bound()));
  if (!is_whole && !is_lost_ && !error_) {
    refuse(at_, "the window's frame is not whole",
           "write `between ... preceding and current row`, or the like");
  }
  while (!at_end()) skip();
}

bool Parser::parse_frame_bound() {
  if (accept_words({"current", "row"})) return true;
  if (!accept("unbounded")) parse_arithmetic();
  if (is_date_part(peek().text)) skip();
  return accept_any({"preceding", "following"});
}

}  // namespace pipelint::sql
