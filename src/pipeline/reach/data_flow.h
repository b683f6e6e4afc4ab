// Which SQL reads and writes which data, across dbt, Airflow and the warehouse.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/finding.h"
#include "pipeline/impact/column_readers.h"
#include "pipeline/pipeline.h"
#include "pipeline/routes/routes.h"

namespace pipelint::dbt {
struct Project;
struct Ref;
struct Source;
}  // namespace pipelint::dbt
namespace pipelint::graph {
struct Table;
}

namespace pipelint {

// Something that has rows. One field is set.
struct Dataset {
  const dbt::Node* node = nullptr;
  const dbt::Source* source = nullptr;
  const graph::Table* table = nullptr;  // one that the repository defines, and dbt does not build
  std::string literal;                  // the name of any other, in lower case
  std::string operational;              // a table whose changes a connector captures

  auto operator<=>(const Dataset&) const = default;

  std::string_view kind() const;  // "model", "source", "view"
  std::string name() const;
  Span span() const;  // unset for a literal name
};

Dataset dataset_of(const graph::Table& table);

// One reading of a dataset.
struct DataEdge {
  Dataset dataset;
  const ColumnReader* reader = nullptr;
  std::optional<sql::RelationIndex> relation;  // nothing when no traced SQL names it, as in a Python model
  Span span;
  bool is_sure = true;  // false when only the table's last name agrees
};

// It points into the pipeline.
class DataFlow {
 public:
  // Whether to go by what a catalog, DDL or a contract lists of the sources' columns.
  enum class Columns : uint8_t { Sure, Listed };

  explicit DataFlow(const Pipeline& pipeline, Columns columns = Columns::Sure);
  DataFlow(const DataFlow&) = delete;
  DataFlow& operator=(const DataFlow&) = delete;

  const Pipeline& pipeline() const { return pipeline_; }
  const std::vector<ColumnReader>& readers() const { return readers_; }
  const std::map<Dataset, std::vector<DataEdge>>& all_read() const { return by_dataset_; }

  const std::vector<routes::Route>& routes() const { return routes_; }

  // A source that a node builds, or that is a known table, is read as both.
  const std::vector<DataEdge>& readings_of(const Dataset& dataset) const;
  const std::vector<DataEdge>& readings_by(const ColumnReader& reader) const;

  std::optional<Dataset> output_of(const ColumnReader& reader) const;
  const std::vector<const ColumnReader*>& writers_of(const Dataset& dataset) const;

  // The node, of any project, or the source.
  std::optional<Dataset> target_of(const dbt::Ref& ref) const;

  // True only when all of its columns are known.
  bool lacks(const Dataset& dataset, std::string_view column) const;

  // The lists, which may be stale, that the columns of a node or a source rest on.
  std::vector<Unseen> unseen_around(const Dataset& dataset) const;

 private:
  // The columns of a node or a source in Pipeline::dbt_with_sources.
  struct Listed {
    std::shared_ptr<const sql::Lineage> lineage;
    std::vector<const dbt::Source*> sources;
  };

  void take_listed_columns(const dbt::Project& sure, const std::shared_ptr<const dbt::Project>& listed);
  void add_node_edges(const ColumnReader& reader);
  void add_statement_edges(const ColumnReader& reader);
  void add_sources_named(const std::vector<std::string>& name, const DataEdge& edge);
  void add(DataEdge edge);

  const Pipeline& pipeline_;
  std::vector<ColumnReader> readers_;
  std::vector<routes::Route> routes_;
  std::map<Dataset, Listed> listed_;
  std::multimap<std::string, const dbt::Source*> sources_;  // by "schema.table", in lower case
  std::map<Dataset, std::vector<DataEdge>> by_dataset_;
  std::vector<std::vector<DataEdge>> by_reader_;
  std::map<Dataset, std::vector<const ColumnReader*>> writers_;
};

}  // namespace pipelint
