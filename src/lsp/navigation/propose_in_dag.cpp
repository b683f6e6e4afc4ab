// Completes task ids and template variables in a DAG file.
#include <re2/re2.h>

#include "airflow/evidence.h"
#include "airflow/model.h"
#include "base/text.h"
#include "lsp/navigation/proposals.h"

namespace pipelint::lsp {
namespace {

constexpr size_t kLongestLookBack = 300;

void add_task_ids(const airflow::Dag& dag, Candidates& candidates) {
  for (const airflow::Task& task : dag.tasks) {
    if (task.id) candidates.emplace(*task.id, "task of " + dag.name());
  }
}

// The `external_dag_id` that is written nearest before the cursor, or just after it.
std::string external_dag_near(std::string_view text, size_t offset) {
  static const RE2 named(R"re(external_dag_id\s*=\s*["']([^"']+))re");
  const size_t call = text.rfind("Sensor(", offset);
  std::string id;
  if (call != std::string_view::npos)
    RE2::PartialMatch(text.substr(call, offset - call + kLongestLookBack), named, &id);
  return id;
}

Proposal propose_task_id(const airflow::Repository& airflow, const SourceFile& file, size_t offset,
                         std::string_view before) {
  static const RE2 in_id(
      R"re((external_task_ids?\s*=|task_ids\s*=|xcom_pull\(|follow_task_ids_if_\w+\s*=|return)\s*(?:\[[^\]\[]*)?\\?["']([\w.-]*)$)re");
  std::string keyword;
  std::string typed;
  if (!RE2::PartialMatch(before, in_id, &keyword, &typed)) return {};
  Proposal proposal{{}, offset - typed.size()};
  const std::string external = keyword.starts_with("external") ? external_dag_near(file.text, offset) : "";
  for (const auto& dag_file : airflow.files) {
    for (const airflow::Dag& dag : dag_file->dags) {
      if (keyword.starts_with("external") ? dag.id == external : dag_file->file == file.id)
        add_task_ids(dag, proposal.candidates);
    }
  }
  return proposal;
}

Proposal propose_variable(const airflow::DagFile& file, size_t offset, std::string_view before) {
  static const RE2 in_tag(R"re(\{[{%](?:[^}"'\n]*[^\w.}"'\n])?(?:(params|macros)\.)?(\w*)$)re");
  std::string holder;
  std::string typed;
  if (!RE2::PartialMatch(before, in_tag, &holder, &typed)) return {};
  Proposal proposal{{}, offset - typed.size()};
  const auto add_keys = [&](const std::vector<airflow::Entry>& arguments, std::string_view keyword) {
    const airflow::Entry* given = find_entry(arguments, keyword);
    if (given == nullptr) return;
    for (const airflow::Entry& entry : given->value.entries) proposal.candidates.emplace(entry.name, keyword);
  };
  for (const airflow::Dag& dag : file.dags) {
    if (holder != "macros") add_keys(dag.arguments, holder.empty() ? "user_defined_macros" : "params");
    for (size_t at = 0; holder == "params" && at < dag.tasks.size(); ++at)
      add_keys(dag.tasks[at].arguments, "params");
  }
  if (holder == "params") return proposal;
  const airflow::Catalog& catalog = airflow::catalog();
  for (std::string& name : airflow::names_in(holder.empty() ? catalog.context_keys : catalog.macros,
                                             file.evidence->version.candidates()))
    proposal.candidates.emplace(std::move(name), holder.empty() ? "template variable" : "macro");
  return proposal;
}

}  // namespace

Proposal propose_in_dag(const airflow::Repository& airflow, const SourceFile& file, size_t offset) {
  const auto own =
      std::ranges::find(airflow.files, file.id, [](const auto& dag_file) { return dag_file->file; });
  if (own == airflow.files.end()) return {};
  const size_t begin = offset - std::min(offset, kLongestLookBack);
  const std::string_view before = std::string_view(file.text).substr(begin, offset - begin);
  Proposal proposal = propose_task_id(airflow, file, offset, before);
  return proposal.candidates.empty() ? propose_variable(**own, offset, before) : proposal;
}

}  // namespace pipelint::lsp
