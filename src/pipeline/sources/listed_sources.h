// Finds the columns of dbt's sources: in an enforced contract, in a catalog, or in the repository's DDL.
#pragma once

#include "pipeline/pipeline.h"

namespace pipelint {

// The pipeline's dbt projects, linked again with those columns. A project that gains none is the same.
std::shared_ptr<const dbt::Repository> load_with_sources(Inputs& inputs, const Settings& settings,
                                                         const Scope& scope, const Pipeline& pipeline,
                                                         const CatalogReader& read_catalog);

}  // namespace pipelint
