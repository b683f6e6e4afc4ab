#include "lang/sql/parse.h"

#include "lang/sql/parser.h"

namespace pipelint::sql {
namespace {

// Without its brackets and quotes in pairs, no part of the text can be trusted to be what it seems.
const Query* damaged_query(std::string_view text, Cause cause, Arena& arena) {
  return arena.make<Query>(Query{.range = {0, static_cast<uint32_t>(text.size())}, .cause = cause});
}

size_t move_to_last_statement(Parser& parser) {
  size_t last = 0;
  while (parser.has_semicolons() && parser.next_statement()) last = parser.position();
  parser.move_to(last);
  return last;
}

}  // namespace

ParsedQuery parse_query(std::string_view text, Dialect dialect, Setting setting, Arena& arena) {
  Parser parser(text, dialect, arena);
  const bool is_query = setting != Setting::Anywhere || parser.at_any({"select", "with"});
  std::optional<Fault> error = is_query ? parser.find_token_error() : std::nullopt;
  if (!error) error = parser.find_statement_error(setting);

  if (parser.damaged())
    return {damaged_query(text, error ? Cause::Error : Cause::Unsupported, arena), std::move(error)};
  const size_t last = move_to_last_statement(parser);
  const bool is_checked = is_query && !parser.at_end() && (last == 0 || parser.at_any({"select", "with"}));
  const Query* query = parser.parse_whole_query();
  if (!error && is_checked) error = parser.error();
  if (error && parser.error().value_or(Fault()).spoils_tree) error->spoils_tree = true;
  return {query, std::move(error), parser.unsupported()};
}

const Query& parse_query(std::string_view text, Dialect dialect, Arena& arena) {
  Parser parser(text, dialect, arena);
  if (parser.damaged()) return *damaged_query(text, Cause::Unsupported, arena);
  move_to_last_statement(parser);
  return *parser.parse_whole_query();
}

}  // namespace pipelint::sql
