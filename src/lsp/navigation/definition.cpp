#include "lsp/navigation/navigation.h"
#include "lsp/navigation/symbols.h"
#include "lsp/navigation/tasks.h"
#include "lsp/protocol/outbox.h"

namespace pipelint::lsp {

std::string definition(FileId file, const Json& params, Locator& locator) {
  const Pipeline& pipeline = locator.workspace().analysis()->pipeline;
  const uint32_t offset = locator.offset(file, params["position"]);
  std::vector<Span> places;
  for (const Symbol& symbol : symbols_at(DataFlow(pipeline), locator.source(file), offset)) {
    if (symbol.definition) places.push_back(symbol.definition);
  }
  if (const auto task = places.empty() ? task_at(*pipeline.airflow, file, offset) : std::nullopt)
    places.push_back(task->definition);
  if (places.empty()) return "null";
  JsonWriter json = new_json();
  json.begin_array();
  for (const Span place : places) locator.write_location(json, place);
  return json.end_array().finish();
}

}  // namespace pipelint::lsp
