// Kafka's topics, and the settings of the connectors that carry changes through them.
#include <re2/re2.h>

#include "base/text.h"
#include "contracts/readers.h"

namespace pipelint::contracts {

Setting ConnectorConfig::setting(std::string_view key) const {
  const auto found = settings.find(key);
  return found != settings.end() ? found->second : Setting();
}

std::optional<ConnectorConfig::Kind> connector_kind(std::string_view class_name) {
  if (class_name.starts_with("io.debezium.connector.") && !contains(class_name, "Sink"))
    return ConnectorConfig::Kind::Debezium;
  if (class_name.starts_with("com.snowflake.kafka.connector.")) return ConnectorConfig::Kind::SnowflakeSink;
  return class_name.ends_with(".IcebergSinkConnector") ? std::optional(ConnectorConfig::Kind::IcebergSink)
                                                       : std::nullopt;
}

// `$1` is a group of a pattern, and a `$` at its end an anchor.
Setting exact_setting(std::string_view text, Span span) {
  static const RE2 placeholder(R"(\$\{|\$[A-Za-z_]|\{\{|^<)");
  return {span, RE2::PartialMatch(text, placeholder) ? std::nullopt : std::optional(std::string(trim(text)))};
}

std::optional<Topic> make_topic(std::string name, const Located<std::string>& retention_ms,
                                std::string_view cleanup_policy) {
  static const RE2 number(R"((-?\d+(?:\.\d+)?(?:[eE]\+?\d+)?))");
  double milliseconds = 0;
  if (!RE2::FullMatch(retention_ms.value, number, &milliseconds)) return std::nullopt;
  const bool deletes = milliseconds >= 0 && (cleanup_policy.empty() || contains(cleanup_policy, "delete"));
  return Topic{std::move(name), retention_ms.span,
               deletes ? std::optional(milliseconds / 1000) : std::nullopt};
}

void read_topic(const yaml::Node& document, Repository& found) {
  const yaml::Node& spec = document["spec"];
  if (document["kind"].text != "KafkaTopic") return;
  const std::string_view name =
      spec["topicName"] ? spec["topicName"].text : document["metadata"]["name"].text;
  if (auto topic = make_topic(std::string(name), located_text(spec["config"]["retention.ms"]),
                              spec["config"]["cleanup.policy"].text))
    found.topics.push_back(std::move(*topic));
}

}  // namespace pipelint::contracts
