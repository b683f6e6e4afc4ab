// gusty makes a DAG of a folder: a task of each file, and a group of each folder inside.
#pragma once

#include "airflow/eval/session.h"

namespace pipelint::airflow::eval {

Value gusty_create_dag(Session& session, const Call& call);
Value gusty_create_dags(Session& session, const Call& call);

}  // namespace pipelint::airflow::eval
