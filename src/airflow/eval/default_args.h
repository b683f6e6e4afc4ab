// Finds the keys of a DAG's `default_args` that nothing takes.
#pragma once

#include "airflow/eval/graph.h"

namespace pipelint::airflow::eval {

// Once the DAG has all its tasks.
void check_default_args(DagObject& dag);

}  // namespace pipelint::airflow::eval
