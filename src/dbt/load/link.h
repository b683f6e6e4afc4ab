// The steps that join a project's files into one model, in the order in which they are taken.
#pragma once

#include <span>

#include "dbt/load/project_file.h"
#include "dbt/name_index.h"
#include "dbt/project.h"

namespace pipelint::dbt {

// A node for each model, seed, snapshot, singular test, analysis and function. There is a context for each
// package.
void add_nodes(Inputs& inputs, std::span<const RenderContext> contexts, Project& project);

// Gives each node its properties entry, and each version of a model its name.
void attach_entries(const NameIndex& index, Project& project);

// Merges each node's config, and renders its file.
void render_nodes(Inputs& inputs, std::span<const RenderContext> contexts, Project& project);

// Sources, groups, exposures and the like, then the generic tests of nodes and sources.
void add_resources(Project& project);

// Resolves every ref, and orders the nodes.
void link_graph(NameIndex& index, Project& project);

// The dbt_project.yml configs of the resource's own package, which lie below all others.
using ConfigSection = ConfigTree ProjectFile::*;
inline void merge_own_tree(const Package& package, ConfigSection section, const ConfigPath& path,
                           Config& config) {
  merge_tree(*package.settings.*section, path, config);
}

// The root project's configs for a package's resource, which lie above all others.
inline void merge_root_tree(const Project& project, const Package& package, ConfigSection section,
                            const ConfigPath& path, Config& config) {
  if (&package != &project.root()) merge_own_tree(project.root(), section, path, config);
}

// A function needs an entry. Without any, `functions/` is likely to be a folder from before dbt read it.
bool describes_functions(const Package& package);

// The config that dbt_project.yml gives a node.
Config project_config(const Node& node);

}  // namespace pipelint::dbt
