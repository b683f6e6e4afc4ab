#include <fmt/core.h>

#include "base/text.h"
#include "dbt/columns/columns.h"
#include "dbt/fix/test_fixes.h"
#include "rules/dbt/key_findings.h"

namespace pipelint::rules {
namespace {

using dbt::Check;
using Evidence = dbt::Key::Evidence;

struct Gap {
  const dbt::Key* key = nullptr;
  std::vector<std::string> columns;
  bool is_strong = false;
};

bool is_surrogate_key(const dbt::Node& node, std::string_view name) {
  const sql::Column* column = dbt::sql_column(node, name);
  return column != nullptr && column->surrogate_key;
}

// A column of a hand-written `values` list with no null in it: it is never null, comes from no table, and is
// not computed.
bool is_listed_by_hand(const dbt::Node& node, std::string_view name) {
  const sql::Column* column = dbt::sql_column(node, name);
  if (column == nullptr || !column->never_null || column->constant || !column->origins.empty() || !node.file)
    return false;
  const std::string_view item =
      node.file->source->slice(column->definition ? column->definition : column->item);
  return item.find_first_of("({") == std::string_view::npos;
}

// A column that several keys share is named for the strongest of them only.
std::vector<Gap> find_gaps(const dbt::Node& node, const dbt::NodeKeys& found) {
  std::vector<Gap> gaps;
  for (const dbt::Key& key : found.keys) {
    if (key.evidence == Evidence::OtherUniqueness) continue;
    Gap gap{&key};
    for (const std::string& column : key.columns) {
      if (dbt::is_covered(found.checks, Check::Kind::NotNull, column)) continue;
      if (is_surrogate_key(node, column) || dbt::is_fixed_part(node, key, column)) continue;
      gap.columns.push_back(column);
      const bool is_watched = dbt::is_covered(found.checks, Check::Kind::MostlyNotNull, column);
      if (!is_watched && !is_listed_by_hand(node, column)) gap.is_strong = true;
    }
    const bool parts_may_be_null = key.evidence == Evidence::MergeKey && key.columns.size() > 1 &&
                                   dbt::is_tested_unique(node, found, key);
    if (key.evidence == Evidence::Name || parts_may_be_null) gap.is_strong = false;
    gaps.push_back(std::move(gap));
  }
  std::stable_partition(gaps.begin(), gaps.end(), [](const Gap& gap) { return gap.is_strong; });
  StringSet named;
  for (Gap& gap : gaps)
    std::erase_if(gap.columns, [&](const std::string& name) { return !named.insert(name).second; });
  std::erase_if(gaps, [](const Gap& gap) { return gap.columns.empty(); });
  return gaps;
}

std::string_view consequence(Evidence evidence) {
  switch (evidence) {
    case Evidence::UniqueTest: return "`unique` passes however many nulls there are";
    case Evidence::MergeKey:
    case Evidence::SnapshotKey: return "a row with a null key never matches, so each run inserts it again";
    case Evidence::PrimaryKeyConstraint:
      return "dbt applies a constraint only to a table with an enforced contract";
    default: return "a row with a null key drops out of every join";
  }
}

void add_idle_constraint(Finding& finding, const dbt::Node& node, const Gap& gap) {
  for (const dbt::Constraint* constraint : node.constraints) {
    if (constraint->type.value != "not_null" || constraint->columns.size() != 1) continue;
    if (!has_item(gap.columns, to_lower(constraint->columns[0].value))) continue;
    finding.related.push_back(
        {constraint->type.span, "this has no effect except on a table with an enforced contract"});
  }
}

Finding report(const dbt::Node& node, const dbt::NodeKeys& found, const Gap& gap, dbt::TestFixes& fixes) {
  Finding finding = finding_on_columns(node, gap.columns, gap.is_strong ? Severity::Warning : Severity::Note);
  finding.subject = subject_of_key(node, gap.key->columns);  // testing one part does not make the finding new

  const bool several = gap.columns.size() > 1;
  const std::string_view part = several ? " columns" : " column";
  finding.message =
      fmt::format("key{} {} of `{}` {} no `not_null` test", gap.key->columns.size() > 1 ? part : "",
                  column_names(node, gap.columns), dbt::display_name(node), several ? "have" : "has");
  finding.help = fmt::format("add a `not_null` test: {}", consequence(gap.key->evidence));
  add_key_evidence(finding, *gap.key);
  add_idle_constraint(finding, node, gap);
  for (const std::string& column : gap.columns) {
    if (const Span disabled = dbt::find_disabled(found.checks, Check::Kind::NotNull, column)) {
      add_disabled_test(finding, disabled);
      return finding;
    }
  }
  finding.fix = fixes.not_null(node, gap.columns);
  return finding;
}

}  // namespace

void dbt_missing_not_null(const Context& context, Findings& findings) {
  check_keys_of_nodes(context, findings,
                      [&](const dbt::Node& node, const dbt::NodeKeys& found, dbt::TestFixes& fixes) {
                        for (const Gap& gap : find_gaps(node, found))
                          findings.push_back(report(node, found, gap, fixes));
                      });
}

}  // namespace pipelint::rules
