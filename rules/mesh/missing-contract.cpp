#include <fmt/core.h>

#include <unordered_set>

#include "dbt/model.h"
#include "pipeline/contract_links.h"
#include "rules/rule.h"

namespace pipelint::rules {
namespace {

bool is_public_without_enforcement(const dbt::Node& node) {
  if (node.kind != dbt::NodeKind::Model || !node.is_own || node.is_ignored || !node.is_enabled())
    return false;
  if (!node.properties_complete || !node.config.is_complete()) return false;
  const dbt::Value* named = node.config.meta("data_contract");
  if (named != nullptr && named->is_unknown()) return false;
  return dbt::access_of(node) == dbt::Access::Public && dbt::has_enforced_contract(node) == false;
}

Finding report(const dbt::Node& model) {
  const dbt::Entry* entry = model.version_entry != nullptr ? model.version_entry : model.entry;
  Finding finding{
      .subject = dbt::subject_of(model),
      .message = fmt::format("public model `{}` has no contract", dbt::display_name(model)),
      .span = entry != nullptr ? entry->name.span : model.span,
      .help =
          "set `contract: {enforced: true}` and give each column a `data_type`, or name a contract "
          "file in `meta.data_contract`",
      .also_in = dbt::files_of(model)};
  if (model.is_python)
    finding.help = "name a contract file in `meta.data_contract`; dbt enforces none on a Python model";
  if (const dbt::Value* access = model.config.find("access"))
    finding.related.push_back({access->span, "made public here"});
  if (const dbt::Value* named = model.config.meta("data_contract")) {
    finding.related.push_back({named->span, "no contract in this repository has this id or path"});
  }
  if (entry != nullptr) finding.related.push_back({model.span, "its columns can change here without notice"});
  return finding;
}

}  // namespace

void mesh_missing_contract(const Context& context, Findings& findings) {
  if (!context.pipeline.contracts->contracts_complete) return;
  std::unordered_set<const dbt::Node*> linked;
  for (const ContractLink& link : link_contracts(context.pipeline)) linked.insert(link.model);
  for (const auto& project : context.pipeline.dbt->projects) {
    for (const dbt::Node& node : project->nodes) {
      if (is_public_without_enforcement(node) && !linked.contains(&node)) findings.push_back(report(node));
    }
  }
}

}  // namespace pipelint::rules
