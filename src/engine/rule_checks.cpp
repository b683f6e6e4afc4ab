#include "engine/rule_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "airflow/evidence.h"
#include "airflow/model.h"
#include "base/parallel.h"
#include "dbt/model.h"
#include "engine/repeats.h"
#include "rules/subjects.h"

namespace pipelint {
namespace {

// One rule's work on one project or DAG file, or on the whole.
struct Task {
  size_t rule = 0;
  std::shared_ptr<const dbt::Project> project;
  std::shared_ptr<const airflow::DagFile> dag_file;
};

struct Checked {
  std::shared_ptr<const void> subject;  // while it lives, no other has the address that is in the unit's key
  Findings findings;
};

template <class Check, class... Subject>
void call(const Check& check, const rules::Context& context, Findings& all, const Subject&... subject) {
  if (!check) return;
  Findings found;
  check(context, subject..., found);
  std::ranges::move(found, std::back_inserter(all));
}

void check_project(const rules::Declaration& rule, const rules::Context& context, const dbt::Project& project,
                   Findings& all) {
  call(rule.project, context, all, project);
  if (rule.node) {
    for (const dbt::Node& node : project.nodes) {
      if (rule.includes_disabled ? rules::is_users(node) : rules::is_subject(node))
        call(rule.node, context, all, node);
    }
  }
  if (!rule.test) return;
  for (const dbt::Test& test : project.tests) {
    if (rules::is_users(project, test) && (rule.includes_disabled || test.is_enabled()))
      call(rule.test, context, all, project, test);
  }
}

void check_dag_file(const rules::Declaration& rule, const rules::Context& context,
                    const airflow::DagFile& file, Findings& all) {
  call(rule.dag_file, context, all, file);
  for (Finding& finding : all) finding.severity = severity_for(file.evidence->standing, finding.severity);
}

std::vector<Task> tasks_of(std::span<const rules::Rule* const> chosen, const Pipeline& pipeline) {
  // Of several findings in a shared module, the first may be kept.
  auto dag_files = pipeline.airflow->files;
  std::ranges::stable_sort(dag_files, {}, [](const auto& file) { return file->evidence->standing; });
  std::vector<Task> tasks;
  for (size_t at = 0; at < chosen.size(); ++at) {
    const rules::Declaration& rule = chosen[at]->declaration;
    if (rule.dag_file) {
      for (const auto& file : dag_files) tasks.push_back({at, nullptr, file});
    }
    if (rule.project || rule.node || rule.test) {
      for (const auto& project : pipeline.dbt->projects) tasks.push_back({at, project, nullptr});
    }
    if (rule.workspace || rule.change) tasks.push_back({at, nullptr, nullptr});
  }
  return tasks;
}

Findings run_task(const Task& task, const rules::Rule& rule, const rules::Workspace& workspace,
                  Inputs& inputs, const FactHashes& facts) {
  const rules::Declaration& checks = rule.declaration;
  if (!task.project && !task.dag_file) {
    inputs.check_cancelled();
    const rules::Context context(workspace, inputs);
    Findings all;
    call(checks.workspace, context, all);
    call(checks.change, context, all);
    return all;
  }
  std::shared_ptr<const void> subject = task.project;
  if (task.dag_file) subject = task.dag_file;
  const auto check = [&](Inputs& own) {
    const rules::Context context(workspace, own);
    Checked checked{subject};
    if (task.project) check_project(checks, context, *task.project, checked.findings);
    if (task.dag_file) check_dag_file(checks, context, *task.dag_file, checked.findings);
    return checked;
  };
  return inputs.unit<Checked>(fmt::format("{} {}", rule.name, subject.get()), check, facts)->findings;
}

}  // namespace

std::vector<Findings> check_subjects(std::span<const rules::Rule* const> chosen,
                                     const rules::Workspace& workspace, Inputs& inputs,
                                     const FactHashes& facts) {
  const std::vector<Task> tasks = tasks_of(chosen, workspace.pipeline);
  std::vector<Findings> found(tasks.size());
  parallel_for(tasks.size(), [&](size_t at) {
    found[at] = run_task(tasks[at], *chosen[tasks[at].rule], workspace, inputs, facts);
  });
  std::vector<Findings> by_rule(chosen.size());
  for (size_t at = 0; at < tasks.size(); ++at) {
    Findings& all = by_rule[tasks[at].rule];
    if (all.empty()) {
      all = std::move(found[at]);
    } else {
      std::ranges::move(found[at], std::back_inserter(all));
    }
  }
  for (size_t at = 0; at < chosen.size(); ++at) drop_repeats(by_rule[at], chosen[at]->declaration.keep);
  return by_rule;
}

}  // namespace pipelint
