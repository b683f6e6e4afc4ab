#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "airflow/value.h"
#include "base/finding.h"

// What Airflow would make of a repository's DAG files. Tasks and groups refer to one another by
// their index in the DAG.
namespace pipelint::airflow {

// The arms of undecided conditions under which something exists. Empty means always.
struct Guard {
  struct Arm {
    uint32_t condition = 0;  // within one DAG file
    uint32_t choice = 0;

    bool operator==(const Arm&) const = default;
  };
  std::vector<Arm> arms;

  // Whether the two can never both hold.
  bool excludes(const Guard& other) const;
};

// An `expand` or `expand_kwargs` call.
struct Mapping {
  struct Source {
    size_t task = 0;
    Span span;            // where its result is handed over
    bool nested = false;  // inside a list or dict, so that the number of instances is known at once
  };

  Span span;                    // of the method's name
  std::vector<Source> sources;  // the tasks whose results are mapped over
  bool refused = false;         // Airflow's own check of trigger rules would stop the import here
};

struct TriggerRule {
  enum class Origin { Default, Task, DefaultArgs, Assignment, Teardown };

  std::optional<std::string> value = "all_success";  // nothing when unknown
  Origin origin = Origin::Default;
  Span span;  // where it is given to the task, or to the default_args
};

struct Task {
  enum class Role { Work, Setup, Teardown };

  std::optional<std::string> id;  // with its groups' prefixes; nothing when unknown
  Span span;                      // the call that makes it
  Span id_span;
  Guard guard;
  std::optional<size_t> group;

  // The class as it was imported, or "module.Class" for the repository's own. TaskFlow tasks have
  // their decorator: "@task", "@task.bash".
  std::string operator_name;
  // The classes from outside the repository that the repository's own operator derives from.
  std::vector<std::string> external_bases;

  // Keywords as the operator from outside receives them (after any `__init__` of the repository's
  // own), then those that only the repository's subclass took, then what default_args add.
  std::vector<Entry> arguments;
  bool arguments_complete = true;
  Value returned;  // by the function of a @task.bash, given this call's arguments

  TriggerRule trigger_rule;
  Role role = Role::Work;
  std::optional<Mapping> mapping;

  // Whether its operator, or one of its external bases, has this last name: "BashOperator".
  bool is_a(std::string_view class_name) const;
};

struct Group {
  std::optional<std::string> id;  // with its parents' prefixes; nothing when unknown
  Span span;
  Guard guard;
  std::optional<size_t> parent;
  std::optional<Mapping> mapping;

  // Set for a class from outside that makes tasks of its own, such as "cosmos.DbtTaskGroup".
  std::string external_class;
  std::vector<Entry> arguments;
};

struct Edge {
  size_t upstream = 0;
  size_t downstream = 0;
  Span span;
  Guard guard;
};

struct Schedule {
  enum class Kind {
    Unknown,
    Default,   // not given: none in Airflow 3, daily in Airflow 2
    None,      // run by hand or by another DAG
    Cron,      // `text`, which need not be valid
    Preset,    // `text`, such as "@daily" or "@once"
    Interval,  // every `seconds`
    Assets,
  };

  Kind kind = Kind::Default;
  std::string text;
  double seconds = 0;
  Span span;
};

struct Dag {
  std::optional<std::string> id;  // nothing when unknown
  Span span;                      // the call that makes it
  Span id_span;
  Guard guard;
  std::string external_class;  // for a subclass from outside, such as "cosmos.DbtDag"
  std::vector<Entry> arguments;

  Schedule schedule;
  std::optional<Located<std::string>> owner;  // from default_args
  std::vector<Located<std::string>> tags;
  // As written, and perhaps with kUnknownPart. One built from `__file__` starts with kWorkspaceRoot.
  std::vector<Located<std::string>> template_searchpath;

  std::vector<Task> tasks;
  std::vector<Group> groups;
  std::vector<Edge> edges;

  bool registered = true;      // Airflow finds it
  bool tasks_complete = true;  // it has no tasks but these, and their ids are known
  bool edges_complete = true;
};

// What `__file__` starts with, in place of the folder that the repository is deployed to.
inline constexpr std::string_view kWorkspaceRoot = "/<workspace>";

struct Evidence;

struct DagFile {
  FileId file;
  std::string dag_folder;  // what one Airflow installation loads; ids are unique within it
  std::vector<Dag> dags;
  std::vector<Unseen> unseen;
  std::shared_ptr<const Evidence> evidence;  // what only Airflow's own rules need; never null
};

struct Repository {
  std::vector<std::shared_ptr<const DagFile>> files;  // sorted by path
  std::vector<Unseen> unseen;                         // beyond those of the files
};

}  // namespace pipelint::airflow
