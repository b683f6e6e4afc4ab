// Lists the files of a dbt package by their kind of resource.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dbt/load/layout.h"

namespace pipelint::dbt {

struct PackageFile {
  FileId id;
  std::string name;  // without its folder and extension

  // The folders of its config path: mostly those between the model path, say, and the file.
  std::string folder;
  std::string test_folder;  // of a properties file: the same for its tests, which dbt works out apart
};

// The files that dbt reads in one project or package, sorted by path.
struct PackageFiles {
  std::vector<PackageFile> models;
  std::vector<PackageFile> seeds;
  std::vector<PackageFile> snapshots;
  std::vector<PackageFile> tests;
  std::vector<PackageFile> analyses;
  std::vector<PackageFile> functions;
  std::vector<PackageFile> properties;
  std::vector<std::string> macros;
  std::vector<std::string> docs;
  StringSet fixtures;                // of unit tests, by name
  StringMap<FileId> ignored_models;  // the SQL files that .dbtignore hides, by name

  std::vector<Unseen> unseen;  // folders that could not be read, and may hold anything
};

// What the root project decides of the files of all its packages.
struct FileRules {
  Flags flags;
  VersionRange release;
};

// Units. No edit of a model changes either.
std::shared_ptr<const PackageFiles> list_package_files(Inputs& inputs, const Settings& settings,
                                                       const std::string& folder, const FileRules& rules);
std::shared_ptr<const StringSet> read_docs_names(Inputs& inputs, const Settings& settings,
                                                 const std::string& folder, const FileRules& rules);

}  // namespace pipelint::dbt
