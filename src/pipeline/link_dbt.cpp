#include <fmt/core.h>

#include <span>

#include "airflow/model.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/text.h"
#include "dbt/model.h"
#include "pipeline/dbt_tables.h"
#include "pipeline/links.h"
#include "workspace/mount_tree.h"

namespace pipelint::graph {
namespace {

using dbt::Project;

// A `--consumer` checkout runs only its own projects, and the workspace none of those.
bool share_a_checkout(FileId a, FileId b) {
  const auto first = find_mount(a.path());
  const auto second = find_mount(b.path());
  if (!first || !second) return !first && !second;
  return a.path().substr(0, a.path().size() - first->path.size()) ==
         b.path().substr(0, b.path().size() - second->path.size());
}

size_t likeness(const Project& project, const DbtWork& work) {
  std::string folder = paths::join("", "./" + work.command.project_folder);
  constexpr std::string_view kWorkspace = airflow::kWorkspaceRoot.substr(1);
  const bool is_exact = folder.starts_with(kWorkspace) || work.job->dag == nullptr;
  if (folder.starts_with(kWorkspace)) folder = paths::join("", "." + folder.substr(kWorkspace.size()));
  if (is_exact && folder == project.folder) return SIZE_MAX;
  return common_tail(folder, project.folder) * 2 + (paths::file_name(folder) == project.name ? 1 : 0);
}

// With one project, every command means it; with several, the one whose folder ends most like the job's.
std::vector<const Project*> projects_of(const DbtWork& work, const dbt::Repository& dbt,
                                        std::vector<Unseen>& unseen) {
  std::vector<const Project*> candidates;
  for (const auto& project : dbt.projects) {
    if (work.projects.empty() ? share_a_checkout(project->file, work.job->span.file)
                              : has_item(work.projects, project->file)) {
      candidates.push_back(project.get());
    }
  }
  if (!work.projects.empty() || candidates.size() <= 1) return candidates;
  size_t best = 1;
  for (const Project* project : candidates) best = std::max(best, likeness(*project, work));
  std::erase_if(candidates, [&](const Project* project) { return likeness(*project, work) < best; });
  if (candidates.size() == 1) return candidates;
  unseen.push_back({work.command.span, "which dbt project this command runs is not known"});
  return {};
}

// Whether what the known part of the command selects is certainly run.
bool is_sure(const DbtCommand& command) {
  return !command.may_select_less && !(command.may_select_more && command.request.select.empty());
}

Writer writer_in(const DbtRun& run, const dbt::Node& node, Writer writer) {
  const DbtCommand& command = run.command;
  const dbt::Value* may_refresh = node.config.find("full_refresh");
  const bool rebuilds = may_refresh != nullptr ? may_refresh->truth().value_or(false) : command.full_refresh;
  if (rebuilds && node.kind == dbt::NodeKind::Model) writer = {WriteKind::Ordered, "a full refresh"};
  writer.places.push_back({command.selection_span ? command.selection_span : command.span,
                           command.selection_span
                               ? fmt::format("this selects `{}`", dbt::display_name(node))
                               : fmt::format("this builds `{}`", dbt::display_name(node))});
  writer.job = run.job;
  return writer;
}

void add_writers(Table& table, std::span<const DbtRun* const> runs) {
  const dbt::Node& node = *table.node;
  const std::optional<Writer> writer = dbt_writer(table);
  if (!writer || (table.kind == warehouse::TableKind::Dynamic && node.config.find("target_lag") != nullptr))
    return;
  for (const DbtRun* run : runs) table.writers.push_back(writer_in(*run, node, *writer));
  const dbt::Value* always_refreshed = node.config.find("full_refresh");
  if (table.writers.empty() && !(always_refreshed != nullptr && always_refreshed->truth() == true)) {
    table.writers.push_back(*writer);
  }
}

}  // namespace

std::vector<const dbt::Node*> surely_built_by(const DbtRun& run) {
  std::vector<const dbt::Node*> nodes;
  if (!is_sure(run.command)) return nodes;
  for (const auto& [project, selection] : run.selections) {
    for (const dbt::SelectedSet::Item item : selection.nodes.items) {
      const dbt::Node& node = project->nodes[item.index];
      if (item.level == dbt::Selected::Yes && acts_on(run.command, dbt::kind_name(node.kind)))
        nodes.push_back(&node);
    }
  }
  return nodes;
}

void link_dbt(const dbt::Repository& dbt, std::vector<DbtWork> work, Graph& graph) {
  std::unordered_map<const Project*, dbt::NodeSelector> selectors;
  for (DbtWork& entry : work) {
    const std::vector<const Project*> projects = projects_of(entry, dbt, graph.unseen);
    if (projects.empty()) continue;
    DbtRun& run = graph.dbt_runs.emplace_back(DbtRun{entry.job, std::move(entry.command)});
    if (run.command.may_select_more || run.command.may_select_less) {
      graph.unseen.push_back({run.command.span, "what this dbt command selects is not known"});
    }
    for (const Project* project : projects) {
      dbt::NodeSelector& selector = selectors.try_emplace(project, *project).first->second;
      run.selections.emplace_back(project, selector.select(run.command.request));
    }
  }
  std::unordered_map<const dbt::Node*, std::vector<const DbtRun*>> builders;
  for (const DbtRun& run : graph.dbt_runs) {
    for (const dbt::Node* node : surely_built_by(run)) builders[node].push_back(&run);
  }
  parallel_for(graph.tables.size(), [&](size_t at) {
    Table& table = graph.tables[at];
    if (table.node == nullptr) return;
    const auto runs = builders.find(table.node);
    add_writers(table, runs != builders.end() ? runs->second : std::span<const DbtRun* const>());
  });
}

}  // namespace pipelint::graph
