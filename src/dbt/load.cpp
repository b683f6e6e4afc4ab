#include "dbt/load.h"

#include <algorithm>

#include "dbt/model.h"

namespace pipelint::dbt {

std::shared_ptr<const Repository> load(Inputs& /*inputs*/, const Settings& /*settings*/,
                                       const Scope& /*scope*/) {
  return std::make_shared<const Repository>();
}

std::vector<Unseen> collect_unseen(const Repository& repository) { return repository.unseen; }

size_t count_projects(const Repository& repository) { return repository.projects.size(); }

size_t count_models(const Repository& repository) {
  size_t count = 0;
  for (const auto& project : repository.projects) {
    for (const Node& node : project->nodes) count += node.is_own && node.kind == NodeKind::Model ? 1 : 0;
  }
  return count;
}

}  // namespace pipelint::dbt
