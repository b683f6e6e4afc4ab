#include "lsp/navigation/tasks.h"

#include <map>

#include "airflow/evidence.h"
#include "airflow/model.h"

namespace pipelint::lsp {

std::optional<TaskMentions> task_at(const airflow::Repository& airflow, FileId file, size_t offset) {
  using Key = std::tuple<std::string, std::string, std::string>;  // the DAG folder, the DAG and the task
  const Span cursor = make_span(file, offset, offset);
  std::map<Key, TaskMentions> tasks;
  std::optional<Key> wanted;
  for (const auto& dag_file : airflow.files) {
    for (const airflow::Dag& dag : dag_file->dags) {
      for (const airflow::Task& task : dag.tasks) {
        const Key key{dag_file->dag_folder, dag.name(), task.name()};
        const Span given = task.given_id.span ? task.given_id.span : task.span;
        tasks[key].definition = given;
        if (task.id && !wanted && given.contains(cursor)) wanted = key;
      }
    }
    for (const airflow::TaskReference& reference : dag_file->evidence->references) {
      const std::string dag =
          reference.external_dag.empty() ? dag_file->dags[reference.dag].name() : reference.external_dag;
      const Key key{dag_file->dag_folder, dag, reference.target.value};
      tasks[key].mentions.push_back(reference.target.span);
      if (reference.target.span.contains(cursor)) wanted = key;
    }
  }
  return wanted && tasks[*wanted].definition ? std::optional(tasks[*wanted]) : std::nullopt;
}

}  // namespace pipelint::lsp
