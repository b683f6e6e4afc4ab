// One linked dbt project, with its packages and the look-ups by name.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/finding.h"
#include "dbt/flags.h"
#include "dbt/node.h"
#include "dbt/version_range.h"
#include "lang/sql/fault.h"

namespace pipelint::dbt {

class CommentedTests;
class MacroLibrary;
struct Conventions;
struct NameIndex;
struct PackageFiles;
struct ProjectFile;

// The project itself, or a package that is installed in it.
struct Package {
  std::string name;
  std::string folder;
  std::vector<std::string> model_paths;         // from the workspace root
  std::shared_ptr<const ProjectFile> settings;  // its dbt_project.yml: see load/project_file.h
  std::vector<std::shared_ptr<const PropertiesFile>> properties;
  std::shared_ptr<const StringSet> docs;  // the names of its docs blocks
  std::shared_ptr<const PackageFiles> files;
  bool restricts_access = false;

  // Of "alias", "schema" and "database", those that a macro of its own or of the root project names.
  std::vector<std::string_view> own_naming;
};

// A package that is listed and not installed.
struct AbsentPackage {
  std::string name;  // its project name where that is known, else the last part of its address
  Span span;
  bool may_hold_nodes = true;  // false when it is known to ship only macros, as do all that it installs
  bool is_from_hub = false;
};

// The warehouse that a project runs on.
struct Adapter {
  enum class Evidence : uint8_t { None, Settings, Profile, Requirements, Cosmos, Config };

  std::string name;  // "snowflake"; empty when it is not known
  Evidence evidence = Evidence::None;
  Span span;
};

// An entry of a properties file that describes no node, or one that another entry describes.
struct StrayEntry {
  const Entry* entry = nullptr;
  const Entry* version = nullptr;  // set when it is one version that has no file
  NodeKind listed_as = NodeKind::Model;
  const Package* package = nullptr;
  const Node* namesake = nullptr;  // the node of that name: of another kind, or described already
};

// One dbt project with the packages installed in it. Its parts point at one another, so it stays where
// it was built.
struct Project {
  std::string name;
  std::string folder;
  FileId file;  // dbt_project.yml

  Adapter adapter;
  Value target;          // the profile's default output: a mapping with `name`, `schema`...; else unknown
  VersionRange release;  // of dbt
  VersionRange dbt_utils_release;
  Flags flags;

  std::vector<Package> packages;  // the project itself first
  size_t root_index = 0;          // in `packages`; see root()
  std::vector<AbsentPackage> absent_packages;
  std::vector<Located<std::string>> upstream_projects;  // `projects` of dependencies.yml
  Value selectors;  // the list in selectors.yml; null when there is none, unknown when the file is broken
  Value catalogs;   // the same, for catalogs.yml
  bool uses_loom = false;                      // dbt-loom lets it ref other projects without listing them
  std::shared_ptr<const MacroLibrary> macros;  // never null

  // Disabled ones and those of packages too.
  std::vector<Node> nodes;
  std::vector<Source> sources;
  std::vector<Test> tests;
  std::vector<Consumer> exposures;
  std::vector<Consumer> semantic_models;
  std::vector<Consumer> unit_tests;
  std::vector<const Entry*> groups;
  std::vector<StrayEntry> stray_entries;

  // Every node, parents before children; those on or below a cycle come last.
  std::vector<const Node*> build_order;

  // False when any name may exist all the same: a package is absent, or a folder cannot be read.
  bool nodes_complete = true;
  bool macros_complete = true;      // false when a macro file or folder is broken; absent packages aside
  bool properties_complete = true;  // false when a properties file is broken

  // Of its own files.
  std::vector<SyntaxError> yaml_errors;
  std::vector<SyntaxError> jinja_errors;
  std::vector<SyntaxError> python_errors;
  std::vector<Unseen> unseen;
  JinjaFaults macro_faults;             // of its `on-run-` hooks, and of the macros that dbt itself calls
  std::vector<sql::Fault> hook_faults;  // in the SQL of those hooks

  std::shared_ptr<const NameIndex> index;

  // How its properties files are written, which is studied at the first fix.
  mutable std::mutex conventions_mutex;
  mutable std::shared_ptr<const Conventions> conventions;

  // Read when a finding first asks for them.
  mutable std::once_flag comments_read;
  mutable std::shared_ptr<const CommentedTests> commented_tests;

  const Package& own() const { return packages.front(); }

  // Whose vars, flags and overrides hold: the project itself, or the one beside it that installs it and
  // switches its models on.
  const Package& root() const { return packages[root_index]; }
};

// What the call means in a file of that package.
Ref resolve(const Project& project, const Package& from, const RelationCall& call);

// Whether a package that is not installed, or a folder that cannot be read, may hold a node or a source
// of that name.
bool may_be_unseen(const Project& project, std::string_view name);

// As a ref() or source() in the project's own files finds it, disabled or not; else null.
const Node* find_node(const Project& project, std::string_view name, std::string_view version = {});
const Source* find_source(const Project& project, std::string_view source, std::string_view table);

// Every model, seed and snapshot of that name, in all packages and versions.
std::vector<const Node*> nodes_named(const Project& project, std::string_view name);

// Null when there is none of that name.
const Entry* find_group(const Project& project, std::string_view name);
const Package* find_package(const Project& project, std::string_view name);

}  // namespace pipelint::dbt
