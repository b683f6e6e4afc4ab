#include <fmt/core.h>

#include "base/text.h"
#include "dbt/columns/kept_columns.h"
#include "dbt/node.h"
#include "pipeline/impact/counterparts.h"
#include "pipeline/impact/impact.h"
#include "rules/change/helpers/lost_jinja.h"
#include "rules/change/helpers/lost_routes.h"
#include "rules/change/helpers/lost_tables.h"
#include "rules/change/helpers/removals.h"
#include "rules/rule.h"

namespace pipelint::rules::change_broken_consumer {
namespace {

void name_exposures(const BrokenReader& reader, Finding& finding) {
  if (reader.exposures.empty()) return;
  std::vector<std::string> names;
  for (const dbt::Consumer* exposure : reader.exposures) {
    const Located<std::string>& name = exposure->entry->name;
    names.push_back(name.value);
    finding.related.push_back(
        {name.span, fmt::format("exposure `{}` depends on {}", name.value, reader.name)});
  }
  finding.message +=
      fmt::format("; it feeds exposure{} {}", names.size() == 1 ? "" : "s", quoted_list(names));
}

Finding describe(const LostColumn& column, const BrokenReader& reader) {
  const std::string producer = display_name(*column.node);
  const bool is_rename = !column.renamed_to.empty();
  const std::string fate = is_rename ? fmt::format("renamed to `{}`", column.renamed_to) : "removed";
  Finding finding{
      .severity = reader.is_sure ? Severity::Error : Severity::Warning,
      .subject = reader.subject + "." + column.name,
      .message = fmt::format("{} reads column `{}` of `{}`, which this change {}", reader.name, column.name,
                             producer, fate),
      .span = reader.span,
      .label = reader.through == column.node
                   ? "no longer exists"
                   : fmt::format("came through `{}`", display_name(*reader.through)),
      .related = {{column.span, is_rename
                                    ? fate + " here"
                                    : fmt::format("`{}` no longer selects `{}`", producer, column.name)}},
      .help = fmt::format("{}, or keep `{}` in `{}` until nothing reads it",
                          is_rename ? fmt::format("read `{}` here", column.renamed_to) : "stop reading it",
                          column.name, producer)};
  if (!reader.is_sure)
    finding.label +=
        fmt::format(", if this table is `{}`, whose schema is not known to be the same", producer);
  if (reader.is_sure && find_keeper(*reader.through, column.name) != nullptr) {
    finding.severity = Severity::Warning;
    finding.label = "the table keeps the column, but new rows will hold null";
  }
  if (reader.node != nullptr) finding.also_in = files_of(*reader.node);
  name_exposures(reader, finding);
  return finding;
}

void check_change(const Context& context, Findings& findings) {
  for (const LostColumn& column : compute_impact(*context.base(), context.pipeline()).lost) {
    for (const BrokenReader& reader : column.readers) findings.push_back(describe(column, reader));
  }
  check_lost_tables(context, findings);
  check_lost_routes(context, findings);
  check_removed_macros(context, findings);
  for_each_changed_project(*context.base()->dbt, *context.pipeline().dbt,
                           [&](const auto& before, const auto& after) {
                             check_macros_lost_outside_nodes(context, before, after, findings);
                             check_lost_parameters(context, before, after, findings);
                             check_changed_parameters(context, before, after, findings);
                             check_removed_vars(context, before, after, findings);
                           });
  check_refs_of_other_checkouts(context, findings);
}

// A reader in the repository breaks whatever is deployed; only an exposure stands for one outside it.
bool is_about_exposure(const Finding& finding) { return finding.message.starts_with("exposure "); }

}  // namespace

Declaration declare() {
  return {.change = check_change,
          .replaces = "dbt/unknown-column",
          .production = Production::Confirms,
          .concerns_production = is_about_exposure};
}

}  // namespace pipelint::rules::change_broken_consumer
