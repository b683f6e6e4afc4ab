// Reads the configs and hooks of dbt_project.yml.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dbt/config.h"
#include "dbt/load/layout.h"

namespace pipelint::dbt {

// One level of `models:` or a like section of dbt_project.yml.
struct ConfigTree {
  Located<std::string> key;
  Value config = Value::mapping();
  std::vector<ConfigTree> children;  // sorted by key

  const ConfigTree* child(std::string_view name) const;
};

// The way down a ConfigTree to a resource, which is dbt's "fully qualified name" for it.
struct ConfigPath {
  std::string_view package;
  std::string_view folder;  // with "/" between its names
  std::string_view name;
  std::string_view part;  // a model's version ("v2"), or a source's table

  std::vector<std::string_view> names() const;
};

// Merges every level on the way.
void merge_tree(const ConfigTree& tree, const ConfigPath& path, Config& config);

// The configs of a dbt_project.yml, rendered for the project that is being loaded.
struct ProjectFile {
  std::shared_ptr<const Layout> layout;

  ConfigTree models;
  ConfigTree seeds;
  ConfigTree snapshots;
  ConfigTree analyses;
  ConfigTree functions;
  ConfigTree sources;
  ConfigTree tests;
  ConfigTree exposures;
  ConfigTree semantic_models;
  ConfigTree unit_tests;

  StringMap<std::vector<std::string>> dispatch;
  std::vector<SyntaxError> jinja_errors;
  JinjaFaults faults;
};

// A unit. `context` is the root project's settings_context, with its adapter.
std::shared_ptr<const ProjectFile> read_project_file(Inputs& inputs, const Settings& settings,
                                                     const RenderContext& context, const std::string& folder);

}  // namespace pipelint::dbt
