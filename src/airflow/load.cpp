#include "airflow/load.h"

#include <fmt/core.h>

#include <algorithm>

#include "airflow/dag_files.h"
#include "airflow/evaluate.h"
#include "airflow/evidence.h"
#include "airflow/model.h"
#include "base/parallel.h"
#include "base/text.h"

namespace pipelint::airflow {
namespace {

// Once for each pin, however many files it covers.
void note_old_versions(Repository& repository) {
  const Release first = catalog().releases.front();
  std::vector<Span> pins;
  for (const auto& file : repository.files) {
    const Version& version = file->evidence->version;
    if (!version.predates_tables() || has_item(pins, version.span)) continue;
    pins.push_back(version.span);
    repository.unseen.push_back(
        {version.span ? version.span : Span{file->file},
         fmt::format("imports and arguments are not checked, since Airflow before {}.{} is not known; if "
                     "you run a later one, set `version` under `[airflow]`",
                     first.major, first.minor)});
  }
}

}  // namespace

// Every DAG file is read whatever the scope: one may share an id with another, wait for its tasks, or
// schedule a model.
std::shared_ptr<const Repository> load(Inputs& inputs, const Settings& settings, const Scope& /*scope*/) {
  Candidates candidates = find_dag_files(inputs, settings);
  auto repository = std::make_shared<Repository>();
  repository->unseen = std::move(candidates.unseen);
  repository->files.resize(candidates.files.size());
  parallel_for(candidates.files.size(), [&](size_t index) {
    const Candidate& candidate = candidates.files[index];
    repository->files[index] =
        inputs.unit<DagFile>(candidate.key(), [&](Inputs& own) { return evaluate(own, candidate); });
  });
  std::erase_if(repository->files, [](const auto& file) { return file->evidence == nullptr; });
  const auto is_plugin = [](const auto& file) { return file->evidence->is_plugin; };
  std::ranges::copy_if(repository->files, std::back_inserter(repository->plugins), is_plugin);
  std::erase_if(repository->files, is_plugin);
  note_old_versions(*repository);
  return repository;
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
