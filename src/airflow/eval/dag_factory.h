// dag-factory makes DAGs of YAML files, each of which maps ids to their settings and tasks.
#pragma once

#include "airflow/eval/session.h"

namespace pipelint::airflow::eval {

Value load_yaml_dags(Session& session, const Call& call);

// `DagFactory(path)` of the releases before 1.0, with its `generate_dags`.
Value make_dag_factory(Session& session, const Call& call);

}  // namespace pipelint::airflow::eval
