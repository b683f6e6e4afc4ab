// Reads the options of Cosmos's DbtDag and DbtTaskGroup.
#pragma once

#include <string>
#include <vector>

#include "airflow/catalog.h"
#include "airflow/model.h"
#include "dbt/selection.h"

namespace pipelint::cosmos {

// Thrown, and caught for one DAG, when the tasks that Cosmos makes cannot be told.
struct NotKnown {
  std::string reason;  // it follows "since"
};

// What a DbtDag's or DbtTaskGroup's arguments say about its tasks.
struct Options {
  std::string project_folder;  // where it is deployed; its start may be unknown
  std::string project_name;    // if it is given in place of a folder
  dbt::SelectionRequest request;
  bool reads_manifest = false;  // which is taken to be built from the project

  // The names of members of Cosmos's enums.
  std::string mode = "LOCAL";
  std::string tests = "AFTER_EACH";
  std::string sources = "NONE";
  std::string seeds = "ALWAYS";

  bool prunes_sources = false;
  bool detaches_tests = false;       // those with several parents
  bool groups_for_detached = false;  // a parent of only such tests has a `test` task all the same
  bool skips_ephemeral = false;
};

// The folder as the arguments give it, or null.
const Value* project_path(const std::vector<airflow::Entry>& arguments);

Options read_options(const std::vector<airflow::Entry>& arguments, airflow::Release cosmos);

}  // namespace pipelint::cosmos
