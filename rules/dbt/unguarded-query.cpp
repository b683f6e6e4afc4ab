#include <fmt/core.h>

#include "rules/dbt/helpers/jinja_faults.h"

namespace pipelint::rules::dbt_unguarded_query {
namespace {

void check(const Context& /*context*/, const JinjaOwner& owner, Findings& findings) {
  if (owner.project.release.is_at_least(dbt::kDbt2)) return;
  for (const dbt::Misuse& read : owner.faults.misuses) {
    // A condition that is not known may be a guard: what asks the warehouse gives none while dbt parses.
    if (read.kind != dbt::Misuse::Kind::UnguardedQuery || !read.is_certain || !owner.is_editable(read.span))
      continue;
    Finding& finding = findings.emplace_back(owner.finding_at(read.span, true, read.name));
    finding.severity = Severity::Error;  // analyses are parsed too
    finding.message =
        fmt::format("the result of `{}` is read while dbt parses, when there is none", read.name);
    finding.label = "every dbt command stops here";
    if (!read.span.contains(read.other))
      finding.related.push_back({read.other, "no query runs while dbt parses"});
    finding.help = "read it under `{% if execute %}`, and give a stand-in value under `{% else %}`";
    return;  // the first stops dbt, and one guard mends the rest
  }
}

}  // namespace

Declaration declare() { return declare_jinja_rule(check); }

}  // namespace pipelint::rules::dbt_unguarded_query
