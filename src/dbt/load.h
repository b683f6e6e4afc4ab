// The entry to src/dbt: loads a workspace's dbt projects.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/finding.h"
#include "dbt/columns/source_columns.h"
#include "workspace/inputs.h"
#include "workspace/scope.h"
#include "workspace/settings.h"

namespace pipelint::dbt {

struct Repository;

// Loads the projects that have a file in the scope, and those that they ref, are reffed by or are
// installed in.
std::shared_ptr<const Repository> load(Inputs& inputs, const Settings& settings, const Scope& scope,
                                       const SourcesByProject& sources = {});

// The folders from which any dbt project of the workspace reads files, and to which it installs packages.
std::vector<std::string> resource_folders(Inputs& inputs, const Settings& settings);

std::vector<Unseen> collect_unseen(const Repository& repository);
size_t count_projects(const Repository& repository);

// The projects' own model files, enabled or not.
size_t count_models(const Repository& repository);
size_t count_disabled_models(const Repository& repository);

}  // namespace pipelint::dbt
