#include "tickets/buckets.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "lang/sheet/sheet.h"

namespace pipelint::tickets {
namespace {

struct Bucket {
  std::string_view name;
  std::vector<std::string_view> spellings;  // as headings are compared
  std::vector<std::string_view> rules;  // the starts of their names; the first bucket that fits has the rule
};

const std::vector<Bucket>& buckets() {
  static const std::vector<Bucket> all = {
      {"access",
       {"accessrequest", "permissions"},
       {"mesh/missing-grant", "mesh/excess-grant", "mesh/unmasked-pii", "change/revoked-access",
        "dbt/access-violation"}},
      {"cost", {"costs"}, {"snowflake/cluster-key-", "snowflake/unused-table", "change/new-cluster-key"}},
      {"backfill and CDC recovery",
       {"backfill", "backfills", "cdc", "cdcrecovery", "backfillcdc", "backfillcdcrecovery", "recovery"},
       {"cdc/", "iceberg/", "snowflake/stale-stream"}},
      {"schema changes",
       {"schema", "schemachange"},
       {"change/", "dbt/unknown-column", "dbt/contract-mismatch", "mesh/contract-drift",
        "mesh/missing-contract", "mesh/deprecated-version"}},
      {"data quality",
       {"quality"},
       {"dbt/missing-", "dbt/broken-relationships", "dbt/fan-out-join", "dbt/narrow-unique-key",
        "sql/vacuous-expression"}},
      {"pipeline failures",
       {"pipeline", "pipelinefailure", "failure", "failures"},
       {"airflow/", "dbt/", "jinja/", "python/", "snowflake/", "sql/", "yaml/"}},
  };
  return all;
}

}  // namespace

std::string bucket_of_category(std::string_view category) {
  const std::string spelling = sheet::heading_of(category);
  for (const Bucket& bucket : buckets()) {
    if (spelling == sheet::heading_of(bucket.name) || has_item(bucket.spellings, spelling))
      return std::string(bucket.name);
  }
  return category.empty() ? "(no category)" : to_lower(category);
}

std::string_view bucket_of_rule(std::string_view rule) {
  for (const Bucket& bucket : buckets()) {
    if (std::ranges::any_of(bucket.rules, [&](std::string_view start) { return rule.starts_with(start); }))
      return bucket.name;
  }
  return {};
}

}  // namespace pipelint::tickets
