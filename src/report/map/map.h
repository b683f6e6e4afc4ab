// The pipeline as one graph of jobs, tables and consumers, for `graph` and `report` to draw.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pipeline/owners/ownership.h"

namespace pipelint::graph {
struct Table;
}

namespace pipelint::report {

struct MapColumn {
  struct Origin {
    size_t node = 0;
    std::string column;
    bool is_copy = false;
  };

  std::string name;
  std::string type;  // empty when it is not known
  std::vector<std::string> tests;
  std::vector<Origin> origins;
};

struct MapNode {
  enum class Kind : uint8_t { Dag, Job, Source, Seed, Model, Snapshot, Table, Exposure, Topic };

  Kind kind = Kind::Model;
  std::string name;
  std::string detail;  // its materialization, schedule or type
  Span span;
  Owner owner;
  bool is_in_scope = false;  // else it is only next to one that is

  std::vector<MapColumn> columns;
  bool columns_complete = false;

  // What it stands for. A source has a table too when the repository defines that.
  const dbt::Project* project = nullptr;
  const dbt::Node* node = nullptr;
  const dbt::Source* source = nullptr;
  const graph::Table* table = nullptr;

  bool is_job() const { return kind == Kind::Dag || kind == Kind::Job; }
};

// Data flows along it; or, from a job, the job writes its end.
struct MapEdge {
  size_t from = 0;
  size_t to = 0;

  auto operator<=>(const MapEdge&) const = default;
};

struct Map {
  std::vector<MapNode> nodes;
  std::vector<MapEdge> edges;  // sorted, each once
};

std::string_view kind_name(MapNode::Kind kind);  // "DAG", "job", "source"...

// What the scope covers, with its neighbours. Disabled nodes, and sources that nothing reads, are left out.
// It points into the pipeline.
Map build_map(const Pipeline& pipeline, const Scope& scope);

}  // namespace pipelint::report
