// Exports of Snowflake's AUTOMATIC_CLUSTERING_HISTORY and ACCESS_HISTORY, summed by the queries in the
// manual.
#pragma once

#include <vector>

#include "base/source.h"
#include "warehouse/name.h"

namespace pipelint::warehouse {

struct ClusteringCost {
  ObjectName table;
  double credits = 0;
  double days = 0;
  Span span;
};

struct TableTraffic {
  ObjectName table;
  double reads = 0;
  double writes = 0;
  double days = 0;
  Span span;
};

// One for each table. Both throw a UserError that names the line when the file cannot be understood.
std::vector<ClusteringCost> parse_clustering_history(const SourceFile& file);
std::vector<TableTraffic> parse_access_history(const SourceFile& file);

}  // namespace pipelint::warehouse
