#include "rules/change/helpers/lost_routes.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "dbt/model.h"
#include "pipeline/owners/owner_map.h"
#include "pipeline/reach/landings.h"
#include "pipeline/routes/topics.h"

namespace pipelint::rules {
namespace {

using contracts::ConnectorConfig;
using routes::Route;

const ConnectorConfig* same_connector(const Pipeline& pipeline, const ConnectorConfig& before) {
  const auto& all = pipeline.contracts->configs;
  auto found = std::ranges::find_if(all, [&](const ConnectorConfig& own) {
    return own.name == before.name && own.span.file == before.span.file;
  });
  if (found == all.end()) found = std::ranges::find(all, before.name, &ConnectorConfig::name);
  return found != all.end() ? &*found : nullptr;
}

Span first_setting(const ConnectorConfig& connector, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const Span span = connector.setting(key).span) return span;
  }
  return connector.span;
}

// Also when a setting that is not known may carry it there.
bool still_lands(const Route& before, const DataFlow& flow) {
  bool is_routed = false;
  for (const Route& route : flow.routes()) {
    is_routed |= route.table == before.table;
    const bool is_unknown = route.topic.empty() || (route.sink != nullptr && route.landing.empty());
    if (route.landing == before.landing || (route.table == before.table && is_unknown)) return true;
  }
  return std::ranges::any_of(flow.pipeline().contracts->configs, [&](const ConnectorConfig& own) {
    if (own.kind == ConnectorConfig::Kind::Debezium)
      return !is_routed && own.name == before.connector->name &&
             routes::captures_table(own, before.table) != false;
    const auto is_unknown = [&](std::string_view key) {
      return own.setting(key).span && !own.setting(key).value;
    };
    return is_routed && (is_unknown("topics") || is_unknown("topics.regex"));
  });
}

// Those that name it, though stars may lie between.
std::vector<Reached> readers_of(const DataFlow& flow, const std::string& landing, const std::string& column) {
  std::vector<Reached> readers;
  for (const Dataset& dataset : datasets_at(flow, landing)) {
    const std::vector<Reached> items = reach_downstream(flow, {dataset, column}, std::nullopt).items;
    std::vector<bool> passes(items.size());
    for (size_t at = 0; at < items.size(); ++at) {
      const Reached& item = items[at];
      passes[at] = at == 0 || (passes[item.parent] && item.tie == Tie::Star);
      const bool is_use = item.tie == Tie::Reads || item.tie == Tie::Selects || item.tie == Tie::Filters;
      const bool is_listed = std::ranges::find(readers, item.name, &Reached::name) != readers.end();
      if (at > 0 && is_use && passes[item.parent] && !is_listed) readers.push_back(item);
    }
  }
  return readers;
}

// Those that a list writes out, and those that are selected from the table where it lands.
std::set<std::string> known_columns(const Route& route, const ConnectorConfig& after, const DataFlow& flow) {
  std::set<std::string> columns;
  for (const ConnectorConfig* connector : {route.connector, &after}) {
    for (const std::string_view key :
         {"column.include.list", "column.exclude.list", "column.whitelist", "column.blacklist"}) {
      for (const std::string& name : routes::literal_names(connector->setting(key))) {
        if (name.starts_with(route.table + "."))
          columns.insert(to_lower(name.substr(route.table.size() + 1)));
      }
    }
  }
  for (const Dataset& dataset : datasets_at(flow, route.landing)) {
    for (const DataEdge& edge : flow.readings_of(dataset)) {
      for (const sql::Column& output : edge.reader->lineage->columns) {
        for (const sql::Origin& origin : output.origins) {
          if (origin.relation == edge.relation) columns.insert(origin.column);
        }
      }
    }
  }
  // These are the connectors' own.
  std::erase_if(columns, [](const std::string& name) {
    return name.starts_with('_') || is_one_of(name, {"record_content", "record_metadata", "before", "after",
                                                     "source", "op", "ts_ms", "transaction"});
  });
  return columns;
}

class LostRoutes {
 public:
  LostRoutes(const Pipeline& pipeline, Findings& findings)
      : flow_(pipeline), owners_(pipeline), findings_(findings) {}

  void check(const Route& before) {
    const ConnectorConfig* source = same_connector(flow_.pipeline(), *before.connector);
    if (!still_lands(before, flow_)) return report_table(before, source);
    if (source == nullptr) return;
    for (const std::string& column : known_columns(before, *source, flow_)) {
      const std::string name = before.table + "." + column;
      if (routes::captures(*before.connector, "column", name) != true ||
          routes::captures(*source, "column", name) != false)
        continue;
      report({.severity = Severity::Error,
              .subject = name,
              .message = fmt::format("connector `{}` no longer captures column `{}` of `{}`", source->name,
                                     column, before.table),
              .span = first_setting(*source, {"column.include.list", "column.exclude.list",
                                              "column.whitelist", "column.blacklist"}),
              .label = "new rows will hold null",
              .help = "keep the column until nothing reads it"},
             readers_of(flow_, before.landing, column));
    }
  }

 private:
  // A connector that is gone may have moved to another repository.
  void report_table(const Route& before, const ConnectorConfig* source) {
    const ConnectorConfig* sink = same_connector(flow_.pipeline(), *before.sink);
    const bool is_dropped = source != nullptr && routes::captures_table(*source, before.table) == false;
    Span span;
    if (source != nullptr && (is_dropped || sink == nullptr))
      span = first_setting(*source, {"table.include.list", "table.exclude.list"});
    if (!span && sink != nullptr) span = first_setting(*sink, {"topics", "topics.regex"});
    report({.severity = source != nullptr && sink != nullptr ? Severity::Error : Severity::Warning,
            .subject = before.table,
            .message = is_dropped
                           ? fmt::format("connector `{}` no longer captures `{}`", source->name, before.table)
                           : fmt::format("the changes of `{}` no longer land in `{}`", before.table,
                                         to_lower(before.landing)),
            .span = span,
            .label = "nothing will fail, but the table will stop changing",
            .help = "keep the table's route until nothing reads it"},
           readers_of(flow_, before.landing, ""));
  }

  void report(Finding finding, const std::vector<Reached>& readers) {
    if (readers.empty()) return;
    std::vector<std::string> names;
    std::vector<std::string> teams;
    for (const Reached& reader : readers) {
      names.push_back(reader.name);
      finding.related.push_back({reader.span, fmt::format("{} `{}` reads it", reader.kind, reader.name)});
      const std::string team = owners_.at(reader.span).team;
      if (!team.empty() && !has_item(teams, team)) teams.push_back(team);
    }
    finding.message +=
        fmt::format("; {}{} read{} it", quoted_list(names), teams.empty() ? "" : " of " + quoted_list(teams),
                    names.size() == 1 ? "s" : "");
    if (!finding.span) finding.span = readers.front().span;
    findings_.push_back(std::move(finding));
  }

  DataFlow flow_;
  OwnerMap owners_;
  Findings& findings_;
};

}  // namespace

void check_lost_routes(const Context& context, Findings& findings) {
  std::vector<Route> before = routes::find_routes(*context.base());
  std::erase_if(before, [](const Route& route) { return route.landing.empty(); });
  if (before.empty() || !context.pipeline().contracts->unseen.empty()) return;
  LostRoutes lost(context.pipeline(), findings);
  for (const Route& route : before) lost.check(route);
}

}  // namespace pipelint::rules
