#include "workspace/settings.h"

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
  replace_if_set(options.snowflake_high_dml_per_day, stronger.snowflake_high_dml_per_day);
}

}  // namespace

Options Settings::at(std::string_view path) const {
  Options result = options;
  if (overrides.empty() || !paths::is_within(path, folder)) return result;
  const std::string local = paths::relative(path, folder);
  for (const Override& override : overrides) {
    if (override.paths.covers(local)) apply_override(result, override.options);
  }
  return result;
}

bool Settings::excludes(std::string_view path, bool is_folder) const {
  return paths::is_within(path, folder) && exclude.covers(paths::relative(path, folder), is_folder);
}

}  // namespace pipelint
