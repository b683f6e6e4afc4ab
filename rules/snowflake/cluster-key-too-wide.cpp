#include <fmt/core.h>

#include "rules/snowflake/helpers/clustering.h"

namespace pipelint::rules::snowflake_cluster_key_too_wide {
namespace {

void check_tables(const Context& context, Findings& findings) {
  constexpr size_t kMostParts = 4;
  for (const graph::Table* table : clustered_tables(context)) {
    const size_t parts = table->key->parts.size();
    if (parts <= kMostParts || table->kind == warehouse::TableKind::View) continue;
    findings.push_back(finding_at_key(
        *table,
        fmt::format("the clustering key of `{}` has {} parts; Snowflake advises at most 3 or 4",
                    table->display_name(), parts),
        "keep the parts that queries filter on most, with the fewest distinct values first" +
            full_refresh_note(*table)));
  }
  keep_one_for_each_place(findings);
  add_measured_costs(context, findings);
}

}  // namespace

Declaration declare() { return {.workspace = check_tables}; }

}  // namespace pipelint::rules::snowflake_cluster_key_too_wide
