#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/finding.h"
#include "base/glob.h"
#include "base/hash.h"

namespace pipelint {

// A dbt var given in the settings, as `dbt --vars` would give it.
struct SettingValue {
  enum class Kind { Boolean, Integer, Float, String, List, Table };
  Kind kind = Kind::String;
  std::string text;                 // of a scalar: "true", "12", "1.5", or the string itself
  std::vector<SettingValue> items;  // of a list, or a table's values
  std::vector<std::string> keys;    // of a table
};

// The settings in force at one path. docs/settings.md describes each.
struct Options {
  std::optional<std::vector<std::string>> select;
  std::vector<std::string> ignore;
  std::map<std::string, Severity> severity;

  std::optional<Located<std::string>> airflow_version;  // "2", "2.10" or "2.10.5"
  std::vector<std::string> airflow_import_roots;        // from the workspace root

  std::optional<Located<std::string>> dbt_adapter;  // in lower case
  std::map<std::string, SettingValue> dbt_vars;

  std::optional<double> snowflake_high_dml_per_day;
};

struct Override {
  IgnorePatterns paths;  // from the settings' folder
  Options options;
};

struct Settings {
  std::string folder;  // of the settings file, from the workspace root
  Hash hash = 0;       // changes whenever any setting does

  IgnorePatterns exclude;
  std::optional<std::string> baseline;  // from the workspace root
  Options options;
  std::vector<Override> overrides;

  // For a file; ask about a dbt project by its dbt_project.yml.
  Options at(std::string_view path) const;
  bool excludes(std::string_view path, bool is_folder = false) const;
};

}  // namespace pipelint
