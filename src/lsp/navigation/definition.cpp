#include "lsp/navigation/navigation.h"
#include "lsp/navigation/symbols.h"
#include "lsp/protocol/outbox.h"

namespace pipelint::lsp {

std::string definition(FileId file, const Json& params, Locator& locator) {
  const std::vector<Symbol> symbols =
      symbols_at(*locator.workspace().analysis()->pipeline.dbt, locator.source(file),
                 locator.offset(file, params["position"]));
  if (symbols.empty()) return "null";
  JsonWriter json = new_json();
  json.begin_array();
  for (const Symbol& symbol : symbols) locator.write_location(json, symbol.definition);
  return json.end_array().finish();
}

}  // namespace pipelint::lsp
