#include "workspace/settings_parser.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/line_index.h"
#include "base/path.h"
#include "base/text.h"
#include "base/utf8.h"
#include "workspace/toml.h"

namespace pipelint {
namespace {

using Names = std::vector<std::string>;

const Names kOptionKeys = {"select", "ignore", "severity", "airflow", "dbt", "snowflake"};
const Names kAdapters = {"athena",   "bigquery", "clickhouse", "databricks", "duckdb",    "fabric",
                         "postgres", "redshift", "snowflake",  "spark",      "sqlserver", "trino"};

Names with(Names names, const Names& more) {
  names.insert(names.end(), more.begin(), more.end());
  return names;
}

bool is_airflow_version(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '.');
  const auto is_number = [](std::string_view part) {
    return !part.empty() && part.size() < 4 && std::all_of(part.begin(), part.end(), is_digit);
  };
  return parts.size() <= 3 && is_one_of(parts[0], {"2", "3"}) &&
         std::all_of(parts.begin(), parts.end(), is_number);
}

class SettingsParser {
 public:
  SettingsParser(const SourceFile& file, Settings& settings)
      : file_(file), lines_(file.text), settings_(settings), folder_(paths::parent(file.id.path())) {
    if (paths::leaves_root(folder_)) folder_ = "";
  }

  void parse(SettingsReach reach) {
    const toml::table document = parse_document();
    const toml::node* own = &document;
    if (paths::file_name(file_.id.path()) == "pyproject.toml") own = document["tool"]["pipelint"].node();
    if (own == nullptr) return;
    const toml::table& top = table(*own, "tool.pipelint");
    allow_keys(top, with(kOptionKeys,
                         {"exclude", "baseline", "policies", "per-path-ignores", "overrides", "tickets"}));
    if (reach == SettingsReach::Workspace) {
      settings_.options = options(top);
    } else {
      settings_.overrides.push_back({{folder_, IgnorePatterns("*")}, options(top)});
    }
    if (const auto* node = top.get("exclude")) settings_.exclude.push_back(patterns(*node, "exclude"));
    if (const auto* node = top.get("baseline")) read_baseline(*node);
    if (const auto* node = top.get("policies")) read_policies(*node);
    if (const auto* node = top.get("tickets")) read_tickets(table(*node, "tickets"));
    if (const auto* node = top.get("overrides")) read_overrides(*node);
    if (const auto* node = top.get("per-path-ignores")) read_per_path_ignores(*node);
  }

 private:
  toml::table parse_document() const {
    try {
      return toml::parse(file_.text);
    } catch (const toml::parse_error& error) {
      fail(error.source(), fmt::format("not valid TOML: {}", error.description()));
    }
  }

  size_t offset(toml::source_position position) const {
    size_t at = lines_.line_start(position.line);
    for (size_t column = 1; column < position.column && at < file_.text.size(); ++column)
      next_code_point(file_.text, at);
    return at;
  }

  Span span(const toml::source_region& region) const {
    return file_.span(offset(region.begin), offset(region.end));
  }

  [[noreturn]] void fail(const toml::source_region& region, std::string_view message) const {
    throw error_at(file_, offset(region.begin), message);
  }

  void allow_keys(const toml::table& parent, const Names& allowed) const {
    for (const auto& [key, value] : parent) {
      if (has_item(allowed, key.str())) continue;
      const auto hint =
          did_you_mean(key.str(), allowed).value_or("the keys here are " + quoted_list(allowed));
      fail(key.source(), fmt::format("unknown setting `{}`; {}", key.str(), hint));
    }
  }

  const toml::table& table(const toml::node& node, std::string_view name) const {
    if (!node.is_table()) fail(node.source(), fmt::format("`{}` must be a table", name));
    return *node.as_table();
  }

  Located<std::string> string(const toml::node& node, std::string_view name) const {
    if (!node.is_string()) fail(node.source(), fmt::format("`{}` must be a string in quotes", name));
    return {node.as_string()->get(), span(node.source())};
  }

  const toml::array& strings(const toml::node& node, std::string_view name) const {
    const toml::array* items = node.as_array();
    if (items == nullptr || (!items->empty() && !items->is_homogeneous(toml::node_type::string))) {
      fail(node.source(), fmt::format("`{}` must be a list of strings, such as [\"a\", \"b\"]", name));
    }
    return *items;
  }

  Located<std::string> path(const toml::node& node, std::string_view name) const {
    Located<std::string> result = string(node, name);
    result.value = paths::join(folder_, result.value);
    if (paths::leaves_root(result.value)) {
      fail(node.source(), fmt::format("`{}` must be a relative path inside the workspace", name));
    }
    return result;
  }

  void add_pattern(PathPatterns& to, std::string_view pattern) const {
    to.patterns.add(pattern.starts_with("./") ? pattern.substr(1) : pattern);
  }

  PathPatterns patterns(const toml::node& node, std::string_view name) const {
    PathPatterns result{folder_};
    for (const toml::node& item : strings(node, name)) add_pattern(result, string(item, name).value);
    return result;
  }

  Names rule_names(const toml::node& node, std::string_view name) {
    Names names;
    for (const toml::node& item : strings(node, name)) {
      names.push_back(settings_.rule_names.emplace_back(string(item, name)).value);
    }
    return names;
  }

  void read_baseline(const toml::node& node) {
    if (settings_.baseline) {
      fail(node.source(),
           "a workspace has one baseline, and " + settings_.baseline->span.file.path() + " names it already");
    }
    settings_.baseline = path(node, "baseline");
  }

  void read_policies(const toml::node& node) {
    for (const toml::node& item : strings(node, "policies")) {
      const Located<std::string> name = string(item, "policies");
      settings_.policies.push_back(name.value.starts_with(kShippedPolicyPrefix) ? name
                                                                                : path(item, "policies"));
    }
  }

  void read_tickets(const toml::table& given) {
    allow_keys(given, {"export", "columns", "resolutions", "categories", "domains"});
    TicketSettings& tickets = settings_.tickets;
    if (const auto* node = given.get("export")) tickets.export_path = path(*node, "export");
    if (const auto* node = given.get("columns")) {
      allow_keys(table(*node, "columns"), {"domain", "category", "opened", "closed", "resolution",
                                           "review-hours", "on-call-hours", "people"});
    }
    for (const auto& [name, labels] :
         {std::pair("columns", &tickets.columns), std::pair("resolutions", &tickets.resolutions),
          std::pair("categories", &tickets.categories), std::pair("domains", &tickets.domains)}) {
      if (!given.contains(name)) continue;
      for (const auto& [label, node] : table(*given.get(name), name)) {
        const std::string meaning = (*labels)[std::string(label.str())] = string(node, label.str()).value;
        if (labels == &tickets.resolutions && !is_one_of(meaning, {"code", "config", "access", "none"}))
          fail(node.source(), "a resolution is `code`, `config`, `access` or `none`");
      }
    }
  }

  void read_overrides(const toml::node& node) {
    if (!node.is_array_of_tables()) fail(node.source(), "write each override as an [[overrides]] table");
    for (const toml::node& item : *node.as_array()) {
      const toml::table& override = *item.as_table();
      allow_keys(override, with(kOptionKeys, {"paths"}));
      if (!override.contains("paths")) fail(item.source(), "an override needs `paths`");
      settings_.overrides.push_back({patterns(*override.get("paths"), "paths"), options(override)});
    }
  }

  void read_per_path_ignores(const toml::node& node) {
    for (const auto& [pattern, rules] : table(node, "per-path-ignores")) {
      Override override{{folder_}};
      add_pattern(override.paths, pattern.str());
      override.options.ignore = rule_names(rules, pattern.str());
      settings_.overrides.push_back(std::move(override));
    }
  }

  Options options(const toml::table& parent) {
    Options result;
    if (const auto* node = parent.get("select")) result.select = rule_names(*node, "select");
    if (const auto* node = parent.get("ignore")) result.ignore = rule_names(*node, "ignore");
    if (const auto* node = parent.get("severity")) read_severities(table(*node, "severity"), result);
    if (const auto* node = parent.get("airflow")) read_airflow(table(*node, "airflow"), result);
    if (const auto* node = parent.get("dbt")) read_dbt(table(*node, "dbt"), result);
    if (const auto* node = parent.get("snowflake")) read_snowflake(table(*node, "snowflake"), result);
    return result;
  }

  void read_severities(const toml::table& severities, Options& result) {
    for (const auto& [rule, node] : severities) {
      const auto severity = parse_severity(string(node, rule.str()).value);
      if (!severity)
        fail(node.source(), "a severity is `error`, `warning` or `note`; `ignore` turns a rule off");
      settings_.rule_names.push_back({std::string(rule.str()), span(rule.source())});
      result.severity[std::string(rule.str())] = *severity;
    }
  }

  void read_airflow(const toml::table& airflow, Options& result) const {
    allow_keys(airflow, {"version", "import-roots"});
    if (const auto* node = airflow.get("version")) {
      result.airflow_version = string(*node, "version");
      if (!is_airflow_version(result.airflow_version->value)) {
        fail(node->source(), R"(`version` must name an Airflow 2 or 3 release, such as "2.10" or "3.1.8")");
      }
    }
    if (const auto* node = airflow.get("import-roots")) {
      for (const toml::node& item : strings(*node, "import-roots")) {
        result.airflow_import_roots.push_back(path(item, "import-roots").value);
      }
    }
  }

  void read_dbt(const toml::table& dbt, Options& result) const {
    allow_keys(dbt, {"adapter", "vars", "schedules", "catalog"});
    if (const auto* node = dbt.get("catalog")) result.dbt_catalog = path(*node, "catalog");
    if (const auto* node = dbt.get("adapter")) result.dbt_adapter = adapter(*node);
    if (const auto* node = dbt.get("vars")) {
      for (const auto& [name, item] : table(*node, "vars"))
        result.dbt_vars[std::string(name.str())] = value(item);
    }
    if (const auto* node = dbt.get("schedules")) {
      for (const auto& [selection, cron] : table(*node, "schedules")) {
        result.dbt_schedules.push_back(
            {{std::string(selection.str()), span(selection.source())}, string(cron, selection.str())});
      }
    }
  }

  // Any adapter may be named, but a near miss of a common one would silently turn its rules off.
  Located<std::string> adapter(const toml::node& node) const {
    Located<std::string> name = string(node, "adapter");
    name.value = to_lower(name.value);
    if (name.value.starts_with("dbt-")) name.value.erase(0, 4);
    if (has_item(kAdapters, name.value)) return name;
    if (const auto hint = did_you_mean(name.value, kAdapters)) {
      fail(node.source(), fmt::format("unknown adapter `{}`; {}", name.value, *hint));
    }
    return name;
  }

  void read_snowflake(const toml::table& snowflake, Options& result) const {
    allow_keys(snowflake,
               {"high-dml-per-day", "dml-history", "clustering-history", "access-history", "account"});
    if (const auto* node = snowflake.get("high-dml-per-day")) {
      result.snowflake_high_dml_per_day = node->value<double>();
      if (!(result.snowflake_high_dml_per_day > 0))
        fail(node->source(), "`high-dml-per-day` must be a number above 0");
    }
    if (const auto* node = snowflake.get("account"))
      result.snowflake_account = string(*node, "account").value;
    if (const auto* node = snowflake.get("dml-history"))
      result.snowflake_dml_history = path(*node, "dml-history");
    if (const auto* node = snowflake.get("clustering-history"))
      result.snowflake_clustering_history = path(*node, "clustering-history");
    if (const auto* node = snowflake.get("access-history"))
      result.snowflake_access_history = path(*node, "access-history");
  }

  Value value(const toml::node& node) const {
    if (node.is_string()) return Value::string(node.as_string()->get());
    if (node.is_boolean()) return Value::boolean(node.as_boolean()->get());
    if (node.is_integer()) return Value::number(std::to_string(node.as_integer()->get()));
    if (node.is_floating_point()) return Value::number(fmt::format("{}", node.as_floating_point()->get()));
    if (node.is_value())
      return Value::string(std::string(file_.slice(span(node.source()))));  // a date or a time
    Value result = node.is_array() ? Value::list({}) : Value::mapping();
    if (node.is_array()) {
      for (const toml::node& item : *node.as_array()) result.items.push_back(value(item));
      return result;
    }
    for (const auto& [key, item] : *node.as_table()) result.add({std::string(key.str())}, value(item));
    return result;
  }

  const SourceFile& file_;
  LineIndex lines_;
  Settings& settings_;
  std::string folder_;
};

}  // namespace

void parse_settings(const SourceFile& file, SettingsReach reach, Settings& settings) {
  if (!file.problem.empty()) throw UserError(file.id.path() + " " + file.problem);
  settings.hash = hash_combine(hash_combine(settings.hash, hash_text(file.id.path())), file.hash);
  SettingsParser(file, settings).parse(reach);
}

}  // namespace pipelint
