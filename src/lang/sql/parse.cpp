#include "lang/sql/parse.h"

#include "lang/sql/parser.h"

namespace pipelint::sql {
namespace {

// Moves to the query of an INSERT or a CREATE ... AS, or stays at one that stands alone.
bool find_query(Parser& parser) {
  if (parser.at("select")) return true;
  if (!parser.at_any({"insert", "create"})) return false;
  for (; !parser.at_end(); parser.skip()) {
    if (parser.at(TokenKind::Hole)) return false;
    if (parser.at_any({"all", "first", "function", "procedure", "task", "policy", "rule", "trigger"}))
      return false;
    if (parser.at("select")) return true;
  }
  return false;
}

}  // namespace

ParsedQuery parse_query(std::string_view text, Dialect dialect, Setting setting, Arena& arena) {
  Parser parser(text, dialect, arena);
  const bool is_query = setting != Setting::Anywhere || parser.at_any({"select", "with"});
  std::optional<Fault> error = is_query ? parser.find_token_error() : std::nullopt;
  if (!error) error = parser.find_statement_error(setting);

  // Without its brackets and quotes in pairs, no part of the text can be trusted to be what it seems.
  if (parser.damaged()) {
    const Query* query = arena.make<Query>(Query{.range = {0, static_cast<uint32_t>(text.size())},
                                                 .cause = error ? Cause::Error : Cause::Unsupported});
    return {query, std::move(error)};
  }
  size_t last = 0;
  while (parser.next_statement()) last = parser.position();
  parser.move_to(last);
  const bool is_checked = is_query && !parser.at_end() && (last == 0 || parser.at_any({"select", "with"}));
  const Query* query = parser.parse_whole_query();
  if (!error && is_checked) error = parser.error();
  if (error && parser.error().value_or(Fault()).spoils_tree) error->spoils_tree = true;
  return {query, std::move(error), parser.unsupported()};
}

const Query& parse_query(std::string_view text, Dialect dialect, Arena& arena) {
  return *parse_query(text, dialect, Setting::Anywhere, arena).query;
}

std::optional<Fault> find_script_error(std::string_view text, Dialect dialect) {
  Arena arena;
  Parser parser(text, dialect, arena);
  if (std::optional<Fault> error = parser.find_token_error(); error || parser.damaged()) return error;
  do {
    if (find_query(parser)) parser.parse_query();
  } while (!parser.error() && parser.next_statement());
  return parser.error();
}

}  // namespace pipelint::sql
