#include "airflow/load.h"

#include "airflow/model.h"

namespace pipelint::airflow {

std::shared_ptr<const Repository> load(Inputs& /*inputs*/, const Settings& /*settings*/,
                                       const Scope& /*scope*/) {
  return std::make_shared<Repository>();
}

std::vector<Unseen> collect_unseen(const Repository& repository) {
  std::vector<Unseen> unseen = repository.unseen;
  for (const auto& file : repository.files)
    unseen.insert(unseen.end(), file->unseen.begin(), file->unseen.end());
  return unseen;
}

size_t count_dags(const Repository& repository) {
  size_t count = 0;
  for (const auto& file : repository.files) {
    for (const Dag& dag : file->dags) count += dag.registered ? 1 : 0;
  }
  return count;
}

size_t count_tasks(const Repository& repository) {
  size_t count = 0;
  for (const auto& file : repository.files) {
    for (const Dag& dag : file->dags) count += dag.registered ? dag.tasks.size() : 0;
  }
  return count;
}

}  // namespace pipelint::airflow
