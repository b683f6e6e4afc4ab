#include "rules/snowflake/clustering.h"

#include <map>

#include "dbt/node.h"

namespace pipelint::rules {

std::vector<const graph::Table*> clustered_tables(const Context& context) {
  std::vector<const graph::Table*> tables;
  for (const graph::Table& table : context.pipeline.graph->tables) {
    const bool is_own = table.node == nullptr || (table.node->is_own && !table.node->is_ignored);
    if (table.key && table.is_snowflake && is_own) tables.push_back(&table);
  }
  return tables;
}

Finding finding_at_key(const graph::Table& table, std::string message, std::string help) {
  return {.subject = table.subject(),
          .message = std::move(message),
          .span = table.key->span,
          .help = std::move(help),
          .also_in = table.node != nullptr ? dbt::files_of(*table.node) : std::vector{table.span.file}};
}

std::string full_refresh_note(const graph::Table& table) {
  if (table.node == nullptr) return "";
  const std::optional<std::string_view> materialized = dbt::materialization(*table.node);
  if (materialized == "snapshot")
    return "; dbt leaves the key of an existing snapshot alone, so change it with `alter table`";
  return materialized == "incremental" ? "; a change to `cluster_by` takes effect at the next full refresh"
                                       : "";
}

void keep_one_for_each_place(Findings& findings) {
  Findings kept;
  std::map<Span, size_t> places;
  for (Finding& finding : findings) {
    const auto [place, is_new] = places.emplace(finding.span, kept.size());
    if (is_new) {
      kept.push_back(std::move(finding));
    } else {
      std::vector<FileId>& files = kept[place->second].also_in;
      files.insert(files.end(), finding.also_in.begin(), finding.also_in.end());
    }
  }
  findings = std::move(kept);
}

}  // namespace pipelint::rules
