#include "base/path.h"
#include "base/text.h"
#include "lsp/navigation/navigation.h"
#include "lsp/navigation/proposals.h"
#include "lsp/navigation/symbols.h"
#include "lsp/protocol/outbox.h"

namespace pipelint::lsp {
namespace {

constexpr size_t kReferenceKind = 18;

Proposal propose(const Pipeline& pipeline, const SourceFile& file, size_t offset) {
  const std::string_view typed = std::string_view(file.text).substr(0, offset);
  Proposal proposal = propose_in_dag(*pipeline.airflow, file, offset);
  const dbt::Project* project = project_of(*pipeline.dbt, file.id);
  if (project == nullptr || !proposal.candidates.empty()) return proposal;
  proposal = propose_argument(*pipeline.dbt, *project, typed);
  const bool is_yaml =
      paths::has_extension(file.id.path(), ".yml") || paths::has_extension(file.id.path(), ".yaml");
  if (proposal.candidates.empty()) proposal = propose_macro(*project, file, offset);
  if (!proposal.candidates.empty()) return proposal;
  return is_yaml ? propose_property(*project, file.id, typed)
                 : propose_column(*pipeline.dbt, *project, file, offset);
}

}  // namespace

std::string completion(FileId file, const Json& params, Locator& locator) {
  const SourceFile& source = locator.source(file);
  size_t end = locator.offset(file, params["position"]);
  const Proposal proposal = propose(locator.workspace().analysis()->pipeline, source, end);
  if (proposal.candidates.empty()) return "null";

  while (is_word_char(source.text[end])) ++end;
  JsonWriter range = new_json();
  locator.write_range(range, source.span(proposal.begin, end));
  const std::string replaced = range.finish();
  JsonWriter json = new_json();
  json.begin_array();
  for (const auto& [name, detail] : proposal.candidates) {
    const std::string quote = proposal.needs_quotes ? "'" : "";
    json.begin_object()
        .key("label")
        .string(name)
        .key("kind")
        .number(kReferenceKind)
        .key("detail")
        .string(detail);
    json.key("textEdit").begin_object().key("range").literal(replaced);
    json.key("newText").string(std::string(quote).append(name).append(quote)).end_object().end_object();
  }
  return json.end_array().finish();
}

}  // namespace pipelint::lsp
