#include "lang/sql/dialect.h"

#include "base/text.h"

namespace pipelint::sql {

Dialect dialect_named(std::string_view name) {
  const std::string lower = to_lower(name);
  if (lower == "snowflake") return Dialect::Snowflake;
  if (lower == "bigquery") return Dialect::BigQuery;
  if (is_one_of(lower, {"postgres", "postgresql", "alloydb", "greenplum"})) return Dialect::Postgres;
  if (lower == "redshift") return Dialect::Redshift;
  if (is_one_of(lower, {"databricks", "spark", "glue"})) return Dialect::Databricks;
  if (is_one_of(lower, {"trino", "presto", "athena", "starburst"})) return Dialect::Trino;
  if (is_one_of(lower, {"duckdb", "motherduck"})) return Dialect::DuckDb;
  return Dialect::Unknown;
}

}  // namespace pipelint::sql
