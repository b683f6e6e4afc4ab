// Checks the `Param`s that a DAG declares against their own schemas.
#pragma once

#include "airflow/eval/graph.h"

namespace pipelint::airflow::eval {

void check_params(DagObject& dag);

}  // namespace pipelint::airflow::eval
