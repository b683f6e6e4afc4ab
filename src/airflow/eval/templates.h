// Checks a task's templates, and notes the results of other tasks that they pull.
#pragma once

#include "airflow/eval/graph.h"

namespace pipelint::airflow::eval {

// `reference` says which task it is.
void read_templates(TaskObject& task, const TaskReference& reference);

}  // namespace pipelint::airflow::eval
