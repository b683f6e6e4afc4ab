// What schedulers outside the warehouse run.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/jobs/dbt_command.h"
#include "pipeline/jobs/job.h"
#include "warehouse/script.h"
#include "workspace/inputs.h"

namespace pipelint {
struct Options;
struct Settings;
}  // namespace pipelint
namespace pipelint::airflow {
struct Repository;
}
namespace pipelint::dbt {
struct Repository;
}

namespace pipelint::graph {

struct DbtWork {
  JobPtr job;
  DbtCommand command;
  std::vector<FileId> projects;  // their dbt_project.yml, when the settings say which they are
};

struct SqlWork {
  JobPtr job;
  sql::Dialect dialect = sql::Dialect::Unknown;
  FileId file;  // the template, if the SQL is one
  std::shared_ptr<const warehouse::Script> script;
};

// A Spark application that reads a table from a given snapshot.
struct SnapshotWork {
  JobPtr job;
  warehouse::ObjectName table;
  Span span;
};

// An Airflow task that starts a job of dbt Cloud. One of `id` and `name` is enough.
struct CloudTrigger {
  JobPtr job;
  std::string id;
  std::string name;
};

struct Work {
  bool has_dbt = false;  // without it, only the SQL of Snowflake and of Iceberg's engines is worth reading

  std::vector<DbtWork> dbt;
  std::vector<SqlWork> sql;
  std::vector<SnapshotWork> snapshots;
  std::vector<CloudTrigger> cloud_triggers;
  std::vector<std::pair<JobPtr, Located<std::string>>> topic_reads;
  std::vector<Unseen> unseen;  // of interest only when there are tables that it may touch
};

// The workspace's files, by the paths that they have where they are deployed.
class DeployedFiles {
 public:
  DeployedFiles(Inputs& inputs, const std::vector<std::string>& files) : inputs_(inputs), files_(files) {}

  // The one file whose path ends most like this one, and at least in `names` of its names; else null.
  SourcePtr find(std::string_view path, size_t names = 1);
  CommandFinder command_finder();

 private:
  Inputs& inputs_;
  const std::vector<std::string>& files_;
  StringMap<std::vector<std::string_view>> by_name_;
};

// How many names two paths share at their ends.
size_t common_tail(std::string_view a, std::string_view b);

void add_airflow_work(Inputs& inputs, const airflow::Repository& airflow, DeployedFiles& files, Work& work);
void add_workflow_work(Inputs& inputs, const std::vector<std::string>& paths, DeployedFiles& files,
                       Work& work);

// The jobs of dbt Cloud, which Airflow's work may start.
void add_cloud_work(Inputs& inputs, const std::vector<std::string>& yaml_paths,
                    const std::vector<std::string>& terraform_paths, Work& work);

// The workspace's, and those of each override.
std::vector<const Options*> all_options(const Settings& settings);

// Throws a UserError for a cron expression that is wrong.
void add_settings_work(Inputs& inputs, const Settings& settings, const dbt::Repository& dbt, Work& work);

}  // namespace pipelint::graph
