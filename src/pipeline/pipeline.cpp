#include "pipeline/pipeline.h"

#include <algorithm>

#include "airflow/load.h"
#include "base/parallel.h"
#include "contracts/load.h"
#include "dbt/load.h"
#include "pipeline/cosmos/expand.h"
#include "pipeline/impact/contract_links.h"
#include "pipeline/owners/code_owners.h"
#include "pipeline/sources/listed_sources.h"
#include "pipeline/tables/build_graph.h"
#include "pipeline/tables/graph.h"

namespace pipelint {

Pipeline load_pipeline(Inputs& inputs, const Settings& settings, const Scope& scope,
                       const CatalogReader& read_catalog) {
  Pipeline pipeline;
  side_by_side([&] { pipeline.dbt = dbt::load(inputs, settings, scope); },
               [&] { pipeline.airflow = airflow::load(inputs, settings, scope); });
  const bool widens = graph::reaches_beyond(inputs, settings, scope, pipeline);
  if (widens) pipeline.dbt = dbt::load(inputs, settings, Scope());
  if (widens || scope.is_everything()) pipeline.airflow = cosmos::with_generated_tasks(pipeline);
  const std::vector<std::string> linked = linked_contract_paths(*pipeline.dbt);
  side_by_side([&] { pipeline.graph = graph::build_graph(inputs, settings, pipeline); },
               [&] { pipeline.contracts = contracts::load(inputs, settings, scope, linked); });
  pipeline.dbt_with_sources =
      load_with_sources(inputs, settings, widens ? Scope() : scope, pipeline, read_catalog);
  pipeline.code_owners = load_code_owners(inputs);
  return pipeline;
}

PipelineCounts count_nodes(const Pipeline& pipeline) {
  const std::vector<graph::Table>& tables = pipeline.graph->tables;
  const auto is_defined_in_sql = [](const graph::Table& table) {
    return table.node == nullptr && (table.is_snowflake || table.is_iceberg);
  };
  return {airflow::count_dags(*pipeline.airflow),
          airflow::count_tasks(*pipeline.airflow),
          dbt::count_projects(*pipeline.dbt),
          dbt::count_models(*pipeline.dbt),
          static_cast<size_t>(std::count_if(tables.begin(), tables.end(), is_defined_in_sql)),
          dbt::count_disabled_models(*pipeline.dbt)};
}

std::vector<Unseen> collect_unseen(const Pipeline& pipeline) {
  std::vector<Unseen> unseen;
  const auto add = [&](const std::vector<Unseen>& more) {
    unseen.insert(unseen.end(), more.begin(), more.end());
  };
  add(airflow::collect_unseen(*pipeline.airflow));
  add(dbt::collect_unseen(*pipeline.dbt_with_sources));
  add(pipeline.contracts->unseen);
  add(pipeline.graph->unseen);
  return unseen;
}

}  // namespace pipelint
