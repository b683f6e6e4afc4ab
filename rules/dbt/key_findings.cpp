#include "rules/dbt/key_findings.h"

#include "base/text.h"
#include "dbt/model.h"
#include "pipeline/contract_links.h"

namespace pipelint::rules {
namespace {

std::string evidence_text(dbt::Key::Evidence evidence) {
  using enum dbt::Key::Evidence;
  switch (evidence) {
    case UniqueTest: return "this test makes it a key";
    case MergeKey: return "incremental runs match rows on this key";
    case SnapshotKey: return "the snapshot matches rows on this key";
    case PrimaryKeyConstraint: return "declared the primary key here";
    case OtherUniqueness: return "declared unique here";
    case RenamedId: return "renamed from `id` here, and no other key is declared";
    case Name: return "named like the model's key, and no other key is declared";
  }
  return {};
}

}  // namespace

void check_keys_of_nodes(const Context& context, Findings& findings, const KeyCheck& check) {
  const dbt::OtherChecks other_checks = soda_checks(context.pipeline);
  for (const auto& project : context.pipeline.dbt->projects) {
    dbt::TestFixes fixes(*project, *context.fixes_for);
    for (const dbt::Node& node : project->nodes) {
      if (!context.focus->includes(node)) continue;
      const Hash stamp = other_checks ? 0 : node.stamp;  // which knows nothing of Soda
      context.memo->check(stamp, fixes.is_wanted(node) ? Memo::Fixes::Wanted : Memo::Fixes::Unwanted,
                          findings, [&] {
                            if (dbt::needs_key_tests(node))
                              check(node, dbt::find_keys(node, other_checks), fixes);
                          });
    }
  }
}

std::string subject_of_key(const dbt::Node& node, std::vector<std::string> columns) {
  std::sort(columns.begin(), columns.end());
  return dbt::subject_of(node) + "." + join(columns, "+");
}

Finding finding_on_columns(const dbt::Node& node, const std::vector<std::string>& columns,
                           Severity severity) {
  Finding finding{.severity = severity,
                  .subject = subject_of_key(node, columns),
                  .span = dbt::column_span(node, columns.front()),
                  .also_in = dbt::files_of(node)};
  for (const std::string& column : columns) {
    const Span span = dbt::column_span(node, column);
    if (span != finding.span)
      finding.related.push_back({span, column_names(node, {column}) + " is part of the same key"});
  }
  return finding;
}

std::string column_names(const dbt::Node& node, const std::vector<std::string>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const std::string& column : columns) names.push_back(dbt::column_spelling(node, column));
  return quoted_list(names);
}

void add_key_evidence(Finding& finding, const dbt::Key& key) {
  if (key.span == finding.span) {
    finding.label = evidence_text(key.evidence);
  } else if (key.span) {
    finding.related.push_back({key.span, evidence_text(key.evidence)});
  }
}

void add_disabled_test(Finding& finding, Span disabled) {
  finding.related.push_back({disabled, "its test is disabled here"});
  finding.help = "enable the test, or suppress this finding if it is off on purpose";
}

}  // namespace pipelint::rules
