// The settings of pipelint.toml, as plain structs.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/finding.h"
#include "base/glob.h"
#include "base/hash.h"
#include "base/value.h"
#include "workspace/scope.h"

namespace pipelint {

// A dbt job that runs outside the repository.
struct SelectorSchedule {
  Located<std::string> selection;
  Located<std::string> cron;
};

// The settings in force at one path. docs/settings.md describes each.
struct Options {
  std::optional<std::vector<std::string>> select;
  std::vector<std::string> ignore;
  std::map<std::string, Severity> severity;

  std::optional<Located<std::string>> airflow_version;  // "2", "2.10" or "2.10.5"
  std::vector<std::string> airflow_import_roots;        // from the workspace root

  std::optional<Located<std::string>> dbt_adapter;  // in lower case
  std::map<std::string, Value> dbt_vars;            // as `dbt --vars` would give them
  std::vector<SelectorSchedule> dbt_schedules;
  std::optional<Located<std::string>> dbt_catalog;  // from the workspace root

  std::optional<double> snowflake_high_dml_per_day;
  std::optional<Located<std::string>> snowflake_dml_history;  // from the workspace root
  std::optional<Located<std::string>> snowflake_clustering_history;
  std::optional<Located<std::string>> snowflake_access_history;
  std::optional<std::string> snowflake_account;
};

// Patterns that start at the folder of the settings file that gave them.
struct PathPatterns {
  std::string folder;
  IgnorePatterns patterns;

  bool covers(std::string_view path, bool is_folder = false) const;
};

struct Override {
  PathPatterns paths;
  Options options;
};

// How to read a ticket export. Each map but `columns` goes from the export's label to ours.
struct TicketSettings {
  std::optional<Located<std::string>> export_path;  // from the workspace root
  std::map<std::string, std::string> columns;       // "review-hours", and its heading in the export
  std::map<std::string, std::string> resolutions;
  std::map<std::string, std::string> categories;
  std::map<std::string, std::string> domains;
};

struct Settings {
  Hash hash = 0;  // changes whenever any setting does

  Options options;
  std::vector<Override> overrides;  // the later is the stronger
  std::vector<PathPatterns> exclude;
  std::optional<Located<std::string>> baseline;  // from the workspace root
  std::vector<Located<std::string>> policies;    // files and folders, from the workspace root
  TicketSettings tickets;

  Scope named;                                   // what the user asked for is checked even if git ignores it
  std::vector<Located<std::string>> rule_names;  // every mention, for the engine to validate

  // For a file; ask about a dbt project by its dbt_project.yml.
  Options at(std::string_view path) const;
  bool excludes(std::string_view path, bool is_folder = false) const;
};

}  // namespace pipelint
