// The way of an operational table's changes: through Debezium, a topic and a sink, to the sources of dbt.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "contracts/model.h"
#include "pipeline/pipeline.h"

namespace pipelint::dbt {
struct Source;
}

namespace pipelint::routes {

// It points into the pipeline.
struct Route {
  std::string table;  // as the connector's lists name it: "public.orders"
  Span span;          // what names it
  const contracts::ConnectorConfig* connector = nullptr;
  std::string topic;                                 // empty when a transform may send it anywhere
  const contracts::ConnectorConfig* sink = nullptr;  // null when none is seen to take the topic
  std::string landing;                      // the table that the sink writes; empty when it is not known
  std::vector<const dbt::Source*> sources;  // those that name that table

  std::optional<contracts::Topic> declared;  // its topic, if the repository declares how long that is kept
};

std::vector<Route> find_routes(const Pipeline& pipeline);

// Those of Strimzi and of Terraform.
std::vector<contracts::Topic> declared_topics(const Pipeline& pipeline);

// The sink's dead-letter topic; empty when it has none, and nothing when that is not known.
std::optional<std::string> dead_letter_queue(const contracts::ConnectorConfig& sink);

}  // namespace pipelint::routes
