// The readers of each format: ODCS, JSON Schema, Avro, Soda and Kafka Connect.
#pragma once

#include "contracts/model.h"
#include "lang/yaml/yaml.h"

// Each adds what a document holds, and nothing if the document is of another kind.
namespace pipelint::contracts {

inline constexpr std::string_view kPostgresConnector = "io.debezium.connector.postgresql.PostgresConnector";

void read_odcs(const yaml::Node& document, Repository& found);
void read_json_schema(const yaml::Node& document, Repository& found);
void read_avro(const yaml::Node& document, Repository& found);
void read_soda(const yaml::Node& document, Repository& found);
void read_connectors(const yaml::Node& document, Repository& found);
void read_connector_properties(const SourceFile& file, Repository& found);
void read_topic(const yaml::Node& document, Repository& found);

std::optional<ConnectorConfig::Kind> connector_kind(std::string_view class_name);
Setting exact_setting(std::string_view text, Span span);

// Empty, and without a span, unless the node is a scalar with a value.
inline Located<std::string> located_text(const yaml::Node& node) {
  if (!node.is_scalar() || node.is_null()) return {};
  return {std::string(node.text), yaml::content_span(node)};
}

}  // namespace pipelint::contracts
