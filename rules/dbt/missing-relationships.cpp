#include <fmt/core.h>

#include "dbt/fix/test_fixes.h"
#include "dbt/keys/foreign_keys.h"
#include "dbt/model.h"
#include "pipeline/contract_links.h"
#include "rules/dbt/key_findings.h"

namespace pipelint::rules {
namespace {

using ForeignEvidence = dbt::ForeignKey::Evidence;

void add_evidence(Finding& finding, const dbt::ForeignKey& key) {
  if (key.seen_in != key.node) {
    finding.related.push_back({dbt::column_span(*key.seen_in, key.seen_as),
                               fmt::format("passed on to `{}` here", dbt::display_name(*key.seen_in))});
  }
  if (key.evidence == ForeignEvidence::Constraint) {
    finding.related.push_back({key.evidence_span, "declared a foreign key here; a constraint is not a test"});
    return;
  }
  const std::string parent = dbt::display_name(*key.parent);
  if (key.evidence == ForeignEvidence::FilteringJoin) {
    finding.related.push_back({key.evidence_span, "joined to that key here, though only to choose rows"});
  } else if (key.evidence_span) {
    finding.related.push_back({key.evidence_span, "joined to that key here"});
  } else if (key.common_source != nullptr) {
    finding.label = fmt::format("named for `{}`, which also comes from source `{}`", parent,
                                key.common_source->source_name());
  } else {
    finding.label = fmt::format("named for `{}`, but they have no source in common", parent);
  }
  if (!key.parent_key_span) return;
  const bool is_untested =
      key.evidence == ForeignEvidence::JoinToUntestedKey || key.evidence == ForeignEvidence::NameOfUntestedId;
  finding.related.push_back(
      {key.parent_key_span,
       fmt::format("the key of `{}`{}", parent, is_untested ? ", which has no plain `unique` test" : "")});
}

Finding report(const dbt::ForeignKey& key, dbt::TestFixes& fixes) {
  const dbt::Node& node = *key.node;
  Finding finding =
      finding_on_columns(node, {key.column}, key.is_strong() ? Severity::Warning : Severity::Note);
  finding.message = fmt::format("foreign key {} of `{}` has no `relationships` test",
                                column_names(node, {key.column}), dbt::display_name(node));
  finding.help = "add a `relationships` test, which finds rows whose parent is missing";
  if (key.parent != nullptr) {
    finding.message += fmt::format(" to `{}`", dbt::display_name(*key.parent));
    finding.help = fmt::format(
        "add a `relationships` test with `to: {}` and `field: {}`, which finds rows whose parent is missing",
        dbt::ref_to(*key.parent), dbt::column_spelling(*key.parent, key.parent_column));
  }
  add_evidence(finding, key);
  if (key.later_test) finding.related.push_back({key.later_test, "only a model downstream tests it"});
  if (key.disabled_test) {
    add_disabled_test(finding, key.disabled_test);
  } else if (key.parent != nullptr) {
    finding.fix = fixes.relationships(node, key.column, *key.parent, key.parent_column);
  }
  return finding;
}

}  // namespace

void dbt_missing_relationships(const Context& context, Findings& findings) {
  const dbt::OtherChecks other_checks = soda_checks(context.pipeline);
  for (const auto& project : context.pipeline.dbt->projects) {
    dbt::TestFixes fixes(*project, *context.fixes_for);
    for (const dbt::ForeignKey& key : dbt::find_untested_foreign_keys(*project, other_checks)) {
      findings.push_back(report(key, fixes));
    }
  }
}

}  // namespace pipelint::rules
