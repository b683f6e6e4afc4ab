#include "pipeline/cosmos/expand.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "airflow/evidence.h"
#include "airflow/model.h"
#include "base/limits.h"
#include "base/text.h"
#include "dbt/model.h"
#include "pipeline/cosmos/own_selector.h"
#include "pipeline/cosmos/plan.h"
#include "pipeline/jobs/deployed_projects.h"

namespace pipelint::cosmos {
namespace {

// Cosmos's own selector walks the graph from a source, or from a model with versions, unlike dbt's.
void require_plain_walks(const dbt::Project& project, const dbt::SelectionRequest& request) {
  const bool has_versions =
      std::ranges::any_of(project.nodes, [](const dbt::Node& node) { return !node.version.empty(); });
  for (const std::vector<std::string>* statements : {&request.select, &request.exclude}) {
    for (const std::string& statement : *statements) {
      const bool walks = statement.find_first_of("+@") != std::string::npos;
      if (walks && (has_versions || contains(statement, "source:")))
        throw NotKnown{"where Cosmos walks from a source or among versioned models is not followed"};
    }
  }
}

using airflow::Dag;
using airflow::DagFile;
using airflow::Generator;

// The tasks that take the dependencies of a task, or of a generator.
struct Ends {
  std::vector<size_t> roots;
  std::vector<size_t> leaves;
};

std::string operator_of(const PlannedTask& task, const Options& options, const DagFile& file) {
  if (task.verb.empty()) {
    const bool is_airflow_2 = file.evidence->version.high.major < 3;
    return fmt::format("airflow.{}operators.empty.EmptyOperator", is_airflow_2 ? "" : "providers.standard.");
  }
  std::string mode;
  for (const std::string_view word : split(options.mode, '_')) mode += word[0] + to_lower(word.substr(1));
  return fmt::format("cosmos.operators.{}.Dbt{}{}Operator", to_lower(options.mode), task.verb, mode);
}

void add_planned_task(const PlannedTask& planned, const Generator& generator, Dag& dag) {
  const airflow::Task& pattern = generator.pattern;
  airflow::Task& task = dag.tasks.emplace_back();
  static_cast<airflow::Definition&>(task) = pattern;
  task.group = pattern.group;
  task.arguments_complete = false;
  task.is_generated = true;
  // An EmptyOperator gets no `operator_args`.
  const bool is_hidden =
      planned.verb.empty() && pattern.trigger_rule.origin == airflow::TriggerRule::Origin::Task;
  task.trigger_rule =
      planned.may_set_rule || is_hidden ? airflow::TriggerRule{std::nullopt} : pattern.trigger_rule;
  task.id = generator.prefix + planned.id;
  if (planned.group.empty()) return;

  const std::string group_id = generator.prefix + planned.group;
  if (planned.id != "test") {
    airflow::Group& group = dag.groups.emplace_back(airflow::Group{pattern, pattern.group});
    group.id = group_id;
  }
  task.group = dag.groups.size() - 1;
  task.id = group_id + "." + planned.id;
}

bool has_distinct_ids(const Dag& dag) {
  std::set<std::string> ids;
  const auto is_new = [&](const airflow::Definition& part) { return ids.insert(part.name()).second; };
  return std::all_of(dag.tasks.begin(), dag.tasks.end(), is_new) &&
         std::all_of(dag.groups.begin(), dag.groups.end(), is_new);
}

void connect(const airflow::Edge& edge, const std::vector<Ends>& ends, Dag& dag) {
  for (const size_t from : ends[edge.upstream].leaves) {
    for (const size_t to : ends[edge.downstream].roots)
      dag.edges.push_back({from, to, edge.span, edge.guard});
    if (dag.edges.size() > limits::kDagFileEdges) throw NotKnown{"they have too many dependencies"};
  }
}

class Expander {
 public:
  explicit Expander(const dbt::Repository& dbt) : dbt_(dbt) {}

  DagFile expand(DagFile file) {
    tasks_ = 0;
    std::vector<Unseen> gaps;
    for (Dag& dag : file.dags) {
      if (dag.generators.empty()) continue;
      std::set<Span> places;
      for (const Generator& generator : dag.generators) places.insert(generator.pattern.span);
      std::erase_if(file.unseen, [&](const Unseen& unseen) { return places.contains(unseen.span); });
      try {
        dag = expanded(dag, file);
      } catch (const NotKnown& gap) {
        gaps.push_back({place_, "the tasks that Cosmos makes here are not known, since " + gap.reason});
      }
    }
    file.unseen.insert(file.unseen.end(), gaps.begin(), gaps.end());
    return file;
  }

 private:
  Dag expanded(Dag dag, const DagFile& file) {
    std::vector<Ends> ends;
    ends.reserve(dag.tasks.size() + dag.generators.size());
    for (size_t at = 0; at < dag.tasks.size(); ++at) ends.push_back({{at}, {at}});
    for (const Generator& generator : dag.generators) ends.push_back(generate(generator, file, dag));
    for (const airflow::Edge& edge : dag.generator_edges) connect(edge, ends, dag);
    if (!has_distinct_ids(dag)) throw NotKnown{"an id would be used twice"};
    dag.tasks_complete = dag.edges_complete = true;
    return dag;
  }

  Ends generate(const Generator& generator, const DagFile& file, Dag& dag) {
    const airflow::Task& pattern = generator.pattern;
    place_ = pattern.span;
    const Options options =
        read_options(pattern.group ? dag.groups[*pattern.group].arguments : dag.arguments, file.cosmos);
    const std::vector<PlannedTask> plan = plan_tasks(resources_for(options, file.file), options);
    // Models may be generated on deployment, and versions of Airflow differ in how they wire an empty group.
    if (plan.empty()) throw NotKnown{"it selects nothing"};
    tasks_ += plan.size();
    if (tasks_ > limits::kDagFileTasks) throw NotKnown{"there are too many"};

    Ends ends;
    const size_t first = dag.tasks.size();
    for (const PlannedTask& planned : plan) {
      const size_t at = dag.tasks.size();
      add_planned_task(planned, generator, dag);
      dag.tasks[at].operator_name = operator_of(planned, options, file);
      if (planned.parents.empty()) ends.roots.push_back(at);
      for (const size_t parent : planned.parents)
        dag.edges.push_back({first + parent, at, pattern.span, pattern.guard});
    }
    for (const size_t leaf : leaves_of(plan)) ends.leaves.push_back(first + leaf);
    return ends;
  }

  std::vector<Resource> resources_for(const Options& options, FileId dag_file) {
    const dbt::Project* project =
        graph::project_deployed_at(graph::projects_beside(dbt_, dag_file), options.project_folder, false);
    if (project == nullptr) throw NotKnown{"its folder is not that of one dbt project of the repository"};
    dbt::NodeSelector& selector = selectors_.try_emplace(project, *project).first->second;
    if (!options.reads_manifest) return list_resources(*project, selector.select(options.request), nullptr);
    require_plain_walks(*project, options.request);
    // Whatever is selected, Cosmos then takes each test of it.
    const bool needs_tests = is_one_of(options.tests, {"AFTER_EACH", "BUILD"}) || options.sources != "NONE";
    const dbt::Selection tests =
        needs_tests ? selector.select({.select = {"resource_type:test"}}) : dbt::Selection();
    return list_resources(*project, select_as_cosmos(selector, options.request, options.project_folder),
                          &tests);
  }

  const dbt::Repository& dbt_;
  std::unordered_map<const dbt::Project*, dbt::NodeSelector> selectors_;
  size_t tasks_ = 0;  // generated for the present file
  Span place_;        // of the present generator
};

bool has_generators(const Dag& dag) { return !dag.generators.empty(); }

}  // namespace

std::shared_ptr<const airflow::Repository> with_generated_tasks(const Pipeline& pipeline) {
  const auto repository = std::make_shared<airflow::Repository>(*pipeline.airflow);
  Expander expander(*pipeline.dbt);
  for (std::shared_ptr<const DagFile>& file : repository->files) {
    if (std::any_of(file->dags.begin(), file->dags.end(), has_generators))
      file = std::make_shared<DagFile>(expander.expand(*file));
  }
  return repository;
}

bool waits_for_generated_task(const airflow::Repository& airflow, const Scope& scope) {
  StringSet generating;
  for (const auto& file : airflow.files) {
    for (const Dag& dag : file->dags) {
      if (has_generators(dag)) generating.insert(dag.name());
    }
  }
  for (const auto& file : airflow.files) {
    for (const airflow::TaskReference& reference : file->evidence->references) {
      const bool is_wanted =
          scope.covers(file->file.path()) || scope.covers(reference.target.span.file.path());
      if (is_wanted && generating.contains(reference.external_dag)) return true;
    }
  }
  return false;
}

}  // namespace pipelint::cosmos
