#include <fmt/core.h>

#include <set>

#include "airflow/model.h"
#include "report/inspect.h"

namespace pipelint::report {
namespace {

using airflow::Dag;
using airflow::Schedule;
using airflow::Task;

void write_text(JsonWriter& json, const std::optional<std::string>& text) {
  if (text) {
    json.string(*text);
  } else {
    write_unknown(json);
  }
}

void write_schedule(JsonWriter& json, const Schedule& schedule) {
  switch (schedule.kind) {
    case Schedule::Kind::Default:
    case Schedule::Kind::None: json.null(); break;
    case Schedule::Kind::Cron:
    case Schedule::Kind::Preset: json.string(schedule.text); break;
    case Schedule::Kind::Interval:
      json.begin_object().key("seconds").literal(fmt::format("{}", schedule.seconds)).end_object();
      break;
    case Schedule::Kind::Assets: json.begin_object().key("assets").boolean(true).end_object(); break;
    case Schedule::Kind::Unknown:
    case Schedule::Kind::Invalid: write_unknown(json); break;
  }
}

void write_task(JsonWriter& json, const Dag& dag, const Task& task,
                const std::set<std::optional<std::string>>& upstream) {
  write_text(json.begin_object().key("id"), task.id);
  json.key("operator").string(task.operator_name);
  write_text(json.key("trigger_rule"), task.trigger_rule.value);
  json.key("mapped").boolean(task.mapping.has_value());
  json.key("conditional").boolean(!dag.guard.implies(task.guard));
  json.key("upstream").begin_array();
  for (const std::optional<std::string>& id : upstream) write_text(json, id);
  json.end_array().end_object();
}

void write_dag(JsonWriter& json, const Dag& dag, const std::string& path) {
  write_text(json.begin_object().key("id"), dag.id);
  json.key("path").string(path);
  write_schedule(json.key("schedule"), dag.schedule);
  json.key("complete").boolean(dag.is_exact());

  std::vector<std::set<std::optional<std::string>>> upstream(dag.tasks.size());
  for (const airflow::Edge& edge : dag.edges) {
    const bool is_certain = dag.tasks[edge.downstream].guard.implies(edge.guard);
    upstream[edge.downstream].insert(is_certain ? dag.tasks[edge.upstream].id : std::nullopt);
  }
  json.key("tasks").begin_array();
  for (size_t index = 0; index < dag.tasks.size(); ++index)
    write_task(json, dag, dag.tasks[index], upstream[index]);
  json.end_array().end_object();
}

}  // namespace

void write_dags(JsonWriter& json, const airflow::Repository& repository, const InspectView& view) {
  json.begin_array();
  for (const auto& file : repository.files) {
    if (!view.scope.covers(file->file.path())) continue;
    for (const Dag& dag : file->dags) {
      if (dag.registered) write_dag(json, dag, view.path(file->file));
    }
  }
  json.end_array();
}

}  // namespace pipelint::report
