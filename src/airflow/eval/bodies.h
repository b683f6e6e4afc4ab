// What tasks do when they run, as far as it bears on the DAG: the ids that they name, the commands
// that they return, and whether they do anything at all.
#pragma once

#include "airflow/eval/graph.h"

namespace pipelint::airflow::eval {

// Both are called under the task's guard.
void read_body(TaskObject& task, size_t dag_index);

// Runs its function, unless that has been done, for the errors that every run would raise.
void try_body(TaskObject& task, size_t dag_index);

// get_current_context().
Value running_context(Session& session, const Call& call);

// Records the names of an import statement, if they are Airflow's.
void note_import(Session& session, std::string_view module, Span module_span, std::string_view name,
                 Span name_span, Span statement);

// That whose body is being probed; there must be one.
const TaskObject& running_task(const Session& session);

}  // namespace pipelint::airflow::eval
