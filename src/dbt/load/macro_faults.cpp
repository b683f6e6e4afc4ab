#include "dbt/load/macro_faults.h"

#include <fmt/core.h>

#include <set>

#include "dbt/columns/node_faults.h"
#include "dbt/load/project_file.h"
#include "dbt/load/yaml_value.h"
#include "dbt/render/macros.h"
#include "lang/sql/script.h"

namespace pipelint::dbt {
namespace {

// One that is defined for several adapters may run in another form.
bool has_one_definition(const Project& project, std::string_view name) {
  size_t count = 0;
  for (const auto& file : project.macros->files()) {
    for (const Macro& macro : file->macros) count += macro.name == name ? 1 : 0;
  }
  return count == 1;
}

std::set<std::string> macros_that_dbt_calls(const Project& project) {
  std::set<std::string_view> tests;
  for (const Test& test : project.tests) {
    const std::string& package = test.entry->package;
    if (test.package == &project.own() && (package.empty() || package == project.name) &&
        !tests.contains(test.entry->name) && test.is_enabled() && is_kept(test))
      tests.insert(test.entry->name);
  }
  std::set<std::string_view> kinds;
  for (const Node& node : project.nodes) {
    if (node.is_own && node.is_enabled()) kinds.insert(materialization(node).value_or(""));
  }
  std::set<std::string> names;
  for (const std::string_view test : tests) names.insert(fmt::format("test_{}", test));
  for (const std::string_view part : project.own().own_naming)
    names.insert(fmt::format("generate_{}_name", part));
  for (const std::string_view kind : kinds) {
    std::string name = fmt::format("materialization_{}", kind);
    if (project.macros->find(project.name, name) != nullptr && has_one_definition(project, name))
      names.insert(std::move(name));
  }
  return names;
}

}  // namespace

void find_macro_faults(Inputs& inputs, const RenderContext& context, Project& project) {
  JinjaFaults& faults = project.macro_faults;
  const auto add_hook = [&](const yaml::Node& hook) {
    if (!hook.is_string()) return;
    const auto rendered = render_run_hook(inputs, context, hook.text, hook.span);
    faults.append(rendered->faults);
    for (sql::Lineage& query :
         sql::trace_script(rendered->sql, {sql::dialect_named(context.adapter)}).queries)
      add_hook_faults(project.hook_faults, std::move(query.faults), hook.span);
  };
  for (const std::string_view key : {"on-run-start", "on-run-end"}) {
    const yaml::Node& hooks = project.own().settings->layout->yaml->root()[key];
    add_hook(hooks);
    for (const yaml::Node* hook : hooks.items) add_hook(*hook);
  }
  for (const std::string& name : macros_that_dbt_calls(project)) {
    if (project.macros->find(project.name, name) != nullptr)
      faults.append(*faults_of_macro(inputs, context, name));
  }
}

}  // namespace pipelint::dbt
