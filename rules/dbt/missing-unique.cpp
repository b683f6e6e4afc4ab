#include <fmt/core.h>

#include "dbt/fix/test_fixes.h"
#include "rules/dbt/key_findings.h"

namespace pipelint::rules {
namespace {

using Evidence = dbt::Key::Evidence;

Finding report(const dbt::Node& node, const dbt::NodeKeys& found, const dbt::Key& key,
               dbt::TestFixes& fixes) {
  Finding finding = finding_on_columns(node, key.columns,
                                       key.evidence == Evidence::Name ? Severity::Note : Severity::Warning);
  const bool composite = key.columns.size() > 1;
  finding.message = fmt::format("{}key {} of `{}` has no {} test", composite ? "composite " : "",
                                column_names(node, key.columns), dbt::display_name(node),
                                composite ? "uniqueness" : "`unique`");
  finding.help =
      fmt::format("add a `{}` test: {}", composite ? "dbt_utils.unique_combination_of_columns" : "unique",
                  key.evidence == Evidence::MergeKey ? "dbt does not check that a `unique_key` is unique"
                                                     : "a repeated key multiplies rows in every join");
  add_key_evidence(finding, key);
  if (const Span disabled = dbt::find_disabled(found.checks, dbt::Check::Kind::Unique, key.columns.front())) {
    add_disabled_test(finding, disabled);
  } else {
    finding.fix = fixes.unique(node, key.columns);
  }
  return finding;
}

}  // namespace

void dbt_missing_unique(const Context& context, Findings& findings) {
  check_keys_of_nodes(context, findings,
                      [&](const dbt::Node& node, const dbt::NodeKeys& found, dbt::TestFixes& fixes) {
                        for (const dbt::Key& key : found.keys) {
                          if (key.is_declared() && key.evidence != Evidence::MergeKey) continue;
                          if (!dbt::is_tested_unique(node, found, key))
                            findings.push_back(report(node, found, key, fixes));
                        }
                      });
}

}  // namespace pipelint::rules
