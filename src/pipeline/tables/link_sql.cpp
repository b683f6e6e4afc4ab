#include <fmt/core.h>

#include <unordered_set>

#include "airflow/model.h"
#include "base/limits.h"
#include "base/text.h"
#include "pipeline/tables/links.h"
#include "pipeline/tables/sql_writer.h"

namespace pipelint::graph {
namespace {

using sql::Verb;
using warehouse::Routine;
using warehouse::Step;

class SqlLinker {
 public:
  SqlLinker(const std::vector<Routine>& routines, Graph& graph) : routines_(routines), graph_(graph) {
    for (size_t number = 0; number < routines.size(); ++number) {
      if (routines[number].kind == Routine::Kind::Procedure) procedures_.add(routines[number].name, number);
    }
  }

  // Without a job, the steps are known not to run, and only mark what they call.
  void add_run(const std::vector<Step>& steps, const JobPtr& job) {
    entered_.clear();
    follow(steps, job, {});
  }

  // A MERGE is written to be run again. Any other write that nothing runs is taken for a one-time fix.
  void add_unscheduled(const std::vector<Step>& steps) {
    for (const Step& step : steps) {
      if (step.statement->verb == Verb::Merge) add_write(step, nullptr, {});
      note_upkeep(step, nullptr);
    }
  }

  void add_uncalled_procedures() {
    for (const Routine& routine : routines_) {
      if (routine.kind == Routine::Kind::Procedure && !called_.contains(&routine))
        add_unscheduled(routine.steps);
    }
  }

  void add_readers(const std::vector<Step>& steps, Reader reader) {
    for (const Step& step : steps) {
      if (step.query() == nullptr) continue;
      reader.step = step;
      graph_.readers.push_back(reader);
    }
  }

 private:
  void follow(const std::vector<Step>& steps, const JobPtr& job, const std::vector<Label>& calls) {
    for (const Step& step : steps) {
      note_upkeep(step, job);
      if (job) {
        add_write(step, job, calls);
        link_history_reads(step, job, graph_);
      }
      const auto number = step.statement->verb == Verb::Call ? procedures_.find(step.target()) : std::nullopt;
      if (!number || calls.size() > limits::kCallDepth || !entered_.insert(*number).second) continue;
      const Routine& procedure = routines_[*number];
      called_.insert(&procedure);
      std::vector<Label> inner{
          {step.locate(step.statement->head), display_name(procedure) + " is called here"}};
      inner.insert(inner.end(), calls.begin(), calls.end());
      follow(procedure.steps, job, inner);
    }
  }

  void note_upkeep(const Step& step, const JobPtr& job) {
    const sql::Statement& statement = *step.statement;
    const bool replaces =
        job && job->rate && statement.verb == Verb::Create && statement.has_modifier("replace");
    const bool refreshes =
        statement.verb == Verb::Alter && statement.has_modifier("dynamic") &&
        contains(
            to_lower(step.text().substr(statement.range.begin, statement.range.end - statement.range.begin)),
            "refresh");
    if (statement.object != sql::ObjectKind::Table || !(replaces || refreshes)) return;
    Table* table = table_named(graph_, step.target(), step.dialect());
    if (table != nullptr && replaces) table->replaced_by = job;
    if (table != nullptr && refreshes) table->is_refreshed_by_sql = true;
  }

  void add_write(const Step& step, const JobPtr& job, const std::vector<Label>& calls) {
    std::vector<sql::Names> targets = step.statement->others;
    targets.push_back(step.statement->name);
    for (const sql::Names target : targets) {
      Table* table = table_named(graph_, step.resolve(target), step.dialect());
      std::optional<Writer> writer = table != nullptr ? sql_writer(step, *table) : std::nullopt;
      if (!writer) continue;
      writer->places.insert(writer->places.end(), calls.begin(), calls.end());
      // A template lies apart from the task that runs it.
      if (job && job->task != nullptr && writer->places.back().span.file != job->span.file) {
        writer->places.push_back({job->span, fmt::format("task `{}` runs it", job->task->name())});
      }
      writer->job = job;
      table->writers.push_back(std::move(*writer));
    }
  }

  const std::vector<Routine>& routines_;
  Graph& graph_;
  warehouse::NameIndex procedures_;
  std::unordered_set<size_t> entered_;
  std::unordered_set<const Routine*> called_;
};

}  // namespace

void link_sql(const std::vector<Routine>& routines, const Work& work, const warehouse::Files& files,
              Graph& graph) {
  SqlLinker linker(routines, graph);
  for (const SqlWork& entry : work.sql) {
    const Job& job = *entry.job;
    linker.add_run(entry.script->steps, entry.job);
    linker.add_readers(
        entry.script->steps,
        {fmt::format("task `{}` of {}", job.task->name(), job.name), job.subject, job.span, {}, entry.job});
  }
  const std::vector<JobPtr> jobs = snowflake_jobs(routines, graph.unseen);
  for (size_t number = 0; number < routines.size(); ++number) {
    const Routine& routine = routines[number];
    if (routine.kind != Routine::Kind::Procedure) linker.add_run(routine.steps, jobs[number]);
    linker.add_readers(routine.steps, {display_name(routine), routine.name.display(), routine.span});
  }
  linker.add_uncalled_procedures();
  for (const warehouse::SqlFile& file : files.sql) {
    if (files.sql_is_snowflake && !file.runs_once) linker.add_unscheduled(file.script->steps);
  }
}

}  // namespace pipelint::graph
