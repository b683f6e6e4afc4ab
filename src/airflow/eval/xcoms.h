// Finds the XComs that a task asks for and that no task pushes.
#pragma once

#include "airflow/eval/graph.h"

namespace pipelint::airflow::eval {

// Records a call of `xcom_push` in a task's code.
void note_push(Session& session, const python::BodyCall& call);

// Once all of the tasks' code has been read.
void check_xcoms(Session& session);

}  // namespace pipelint::airflow::eval
