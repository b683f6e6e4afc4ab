#include "workspace/settings.h"

#include <algorithm>

#include "base/path.h"

namespace pipelint {
namespace {

template <class T>
void replace_if_set(std::optional<T>& value, const std::optional<T>& stronger) {
  if (stronger) value = stronger;
}

template <class T>
void merge_by_key(std::map<std::string, T>& values, const std::map<std::string, T>& stronger) {
  for (const auto& [key, value] : stronger) values[key] = value;
}

void apply_override(Options& options, const Options& stronger) {
  replace_if_set(options.select, stronger.select);
  options.ignore.insert(options.ignore.end(), stronger.ignore.begin(), stronger.ignore.end());
  merge_by_key(options.severity, stronger.severity);
  replace_if_set(options.airflow_version, stronger.airflow_version);
  if (!stronger.airflow_import_roots.empty()) options.airflow_import_roots = stronger.airflow_import_roots;
  replace_if_set(options.dbt_adapter, stronger.dbt_adapter);
  merge_by_key(options.dbt_vars, stronger.dbt_vars);
  if (!stronger.dbt_schedules.empty()) options.dbt_schedules = stronger.dbt_schedules;
  replace_if_set(options.dbt_catalog, stronger.dbt_catalog);
  replace_if_set(options.snowflake_high_dml_per_day, stronger.snowflake_high_dml_per_day);
  replace_if_set(options.snowflake_dml_history, stronger.snowflake_dml_history);
  replace_if_set(options.snowflake_clustering_history, stronger.snowflake_clustering_history);
  replace_if_set(options.snowflake_access_history, stronger.snowflake_access_history);
  replace_if_set(options.snowflake_account, stronger.snowflake_account);
}

}  // namespace

bool PathPatterns::covers(std::string_view path, bool is_folder) const {
  return path != folder && paths::is_within(path, folder) &&
         patterns.covers(path.substr(folder.empty() ? 0 : folder.size() + 1), is_folder);
}

Options Settings::at(std::string_view path) const {
  Options result = options;
  for (const Override& override : overrides) {
    if (override.paths.covers(path)) apply_override(result, override.options);
  }
  return result;
}

bool Settings::excludes(std::string_view path, bool is_folder) const {
  return std::any_of(exclude.begin(), exclude.end(),
                     [&](const PathPatterns& patterns) { return patterns.covers(path, is_folder); });
}

}  // namespace pipelint
