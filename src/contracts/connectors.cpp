#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "contracts/readers.h"

namespace pipelint::contracts {
namespace {

using SettingMap = StringMap<Setting>;

// A Postgres connector's own settings hold no pattern, and are compared without their case.
SettingMap folded(SettingMap settings) {
  for (auto& [key, setting] : settings) {
    if (setting.value)
      setting.value = contains(*setting.value, "$") ? std::nullopt : std::optional(to_lower(*setting.value));
  }
  return settings;
}

SettingMap settings_of(const yaml::Node& config) {
  SettingMap settings;
  for (const auto& [key, value, merged] : config.entries) {
    if (value->is_null()) continue;
    const Span span{key->span.file, key->span.begin, value->written_span().end};
    const auto truth = value->as_bool();
    const std::string_view text = !truth ? value->text : *truth ? "true" : "false";
    settings.emplace(key->text, value->is_scalar() ? exact_setting(text, span) : Setting{span});
  }
  return settings;
}

bool streams(SettingMap& settings) {
  const std::optional<std::string> mode = settings["snapshot.mode"].or_default("initial");
  if (mode == "configuration_based")
    return settings["snapshot.mode.configuration.based.start.stream"].value == "true";
  return mode && !is_one_of(*mode, {"initial_only", "custom"});
}

// `lsn.flush.mode` replaces `flush.lsn.source`. Its other values leave the slot to the driver or to the user.
bool advances_on_events_only(SettingMap& settings) {
  const Setting& mode = settings["lsn.flush.mode"];
  return mode.span ? mode.value == "connector" : settings["flush.lsn.source"].or_default("true") == "true";
}

// Gives the connector if it is Debezium's for Postgres; else null.
Connector* add_connector(std::string_view name, const Located<std::string>& type, const SettingMap& written,
                         Repository& found) {
  const std::optional<ConnectorConfig::Kind> kind = connector_kind(type.value);
  const Span span = type.span;
  if (kind)
    found.configs.push_back(
        {*kind, std::string(name.empty() ? paths::stem(span.file.path()) : name), span, written});
  if (type.value != kPostgresConnector) return nullptr;
  SettingMap settings = folded(written);
  Connector connector{.name = std::string(name),
                      .span = span,
                      .host = settings["database.hostname"],
                      .port = settings["database.port"],
                      .slot = settings["slot.name"],
                      .drop_slot_on_stop = settings["slot.drop.on.stop"],
                      .heartbeat_interval = settings["heartbeat.interval.ms"],
                      .heartbeat_query = settings["heartbeat.action.query"],
                      .streams = streams(settings),
                      .advances_on_events_only = advances_on_events_only(settings)};
  if (name.empty())
    connector.name = settings["topic.prefix"].value.value_or(std::string(paths::stem(span.file.path())));
  return &found.connectors.emplace_back(std::move(connector));
}

// One logical line of a Java properties file, which a backslash carries on to the next.
struct PropertyLine {
  std::string text;
  Span span;
};

std::vector<PropertyLine> property_lines(const SourceFile& file) {
  std::vector<PropertyLine> lines;
  bool continues = false;
  for (const std::string_view written : split(file.text, '\n')) {
    const std::string_view line = trim(written);
    if (line.empty() || (!continues && (line[0] == '#' || line[0] == '!'))) {
      continues = false;
      continue;
    }
    const auto begin = static_cast<size_t>(line.data() - file.text.data());
    if (!continues) lines.push_back({"", file.span(begin, begin)});
    const size_t backslashes = written.size() - (written.find_last_not_of('\\') + 1);
    continues = backslashes % 2 == 1;
    lines.back().text += line.substr(0, line.size() - (continues ? 1 : 0));
    lines.back().span.end = static_cast<uint32_t>(begin + line.size());
  }
  return lines;
}

}  // namespace

void read_connectors(const yaml::Node& document, Repository& found) {
  for (const yaml::Node* item : document.is_sequence() ? document.items : document["items"].items) {
    read_connectors(*item, found);
  }
  const yaml::Node& spec = document["spec"];
  const bool is_strimzi = document["kind"].text == "KafkaConnector";
  const yaml::Node& config = is_strimzi                        ? spec["config"]
                             : document["config"].is_mapping() ? document["config"]
                                                               : document;
  const yaml::Node& type = is_strimzi ? spec["class"] : config["connector.class"];
  const yaml::Node& name = is_strimzi         ? document["metadata"]["name"]
                           : document["name"] ? document["name"]
                                              : config["name"];
  if (!type) return read_topic(document, found);
  Connector* connector =
      add_connector(name.text, {std::string(type.text), type.span}, settings_of(config), found);
  if (connector == nullptr) return;
  if (is_strimzi) connector->network.kubernetes_namespace = document["metadata"]["namespace"].text;
  connector->is_stopped =
      equals_ignoring_case((is_strimzi ? spec["state"] : document["initial_state"]).text, "stopped");
}

void read_connector_properties(const SourceFile& file, Repository& found) {
  constexpr std::string_view kServerPrefix = "debezium.source.";
  SettingMap settings;
  std::string name;
  Located<std::string> type;
  for (const PropertyLine& line : property_lines(file)) {
    std::string_view key = std::string_view(line.text).substr(0, line.text.find_first_of("=: \t"));
    std::string_view value = trim(std::string_view(line.text).substr(key.size()));
    if (value.starts_with('=') || value.starts_with(':')) value = trim(value.substr(1));
    if (key.starts_with(kServerPrefix)) key.remove_prefix(kServerPrefix.size());
    if (key == "name") name = value;
    if (key == "connector.class") type = {std::string(value), line.span};
    settings[std::string(key)] = exact_setting(value, line.span);
  }
  add_connector(name, type, settings, found);
}

}  // namespace pipelint::contracts
