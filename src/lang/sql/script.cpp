#include "lang/sql/script.h"

#include "lang/sql/parser.h"

namespace pipelint::sql {
namespace {

ScriptTrace refused_script(Fault error) {
  ScriptTrace script;
  script.queries.emplace_back().faults.push_back(std::move(error));
  return script;
}

}  // namespace

ScriptTrace trace_script(std::string_view text, const TraceOptions& options) {
  // Each is traced with a budget of its own, and with a copy of the whole text.
  constexpr size_t kMostQueries = 64;
  Arena arena;
  Parser parser(text, options.dialect, arena);
  if (std::optional<Fault> error = parser.find_token_error()) return refused_script(std::move(*error));
  if (parser.damaged()) return {};
  ScriptTrace script{.keeps_names = true};
  do {
    const ScriptQueries statement = parser.parse_script_statement();
    if (const std::optional<Fault>& error = parser.error()) return refused_script(*error);
    for (const Query* query : statement.queries) {
      if (!script.keeps_names || script.queries.size() == kMostQueries) break;
      Lineage& lineage = script.queries.emplace_back(trace(*query, text, options));
      std::erase_if(lineage.faults, [&](const Fault& fault) {
        return fault.kind == FaultKind::DuplicateColumn && !statement.makes_table;
      });
    }
    script.keeps_names = script.keeps_names && statement.keeps_names;
  } while (parser.next_statement());
  return script;
}

}  // namespace pipelint::sql
