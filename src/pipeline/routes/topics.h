// How Kafka Connect names topics and tables.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "contracts/model.h"

namespace pipelint::routes {

// Of the names that a comma-separated list of patterns gives, those that are written out.
std::vector<std::string> literal_names(const contracts::Setting& list);

// Whether `KIND.include.list` and `KIND.exclude.list` let the name through; nothing when that is not known.
std::optional<bool> captures(const contracts::ConnectorConfig& source, std::string_view kind,
                             const std::string& name);

// By all of its lists of tables and schemas.
std::optional<bool> captures_table(const contracts::ConnectorConfig& source, const std::string& table);

// After the connector's transforms; nothing when one of them may send it anywhere.
std::optional<std::string> routed_topic(const contracts::ConnectorConfig& connector, std::string topic);

bool subscribes(const contracts::ConnectorConfig& sink, const std::string& topic);

// The tables that a Snowflake or Iceberg sink writes a topic to, with the parts of their names that it
// states.
std::vector<std::string> tables_of_topic(const contracts::ConnectorConfig& sink, const std::string& topic);

}  // namespace pipelint::routes
