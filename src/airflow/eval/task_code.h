// Checks the repository's code that tasks run: their functions, their operators' methods and their callbacks.
#pragma once

#include "airflow/eval/graph.h"

namespace pipelint::airflow::eval {

void review_task(TaskObject& task);
void review_callbacks(Session& session, const Keywords& keywords);

// One call in that code.
void check_body_call(Session& session, const python::BodyCall& call);

// Whether only the text of its function is sent to another interpreter.
bool is_isolated(const Task& task);

}  // namespace pipelint::airflow::eval
