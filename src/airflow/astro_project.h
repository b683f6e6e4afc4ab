// Tells the DAG folder that an Astro project deploys from others that only lie in it.
#pragma once

#include <string_view>

#include "airflow/deployment.h"

namespace pipelint::airflow {

// The project has a `dags` folder of its own, and no image or Compose file names the way to this one, which
// has no pin either.
bool is_left_out_of_astro_project(Inputs& inputs, const Deployment& deployment, std::string_view dag_folder);

}  // namespace pipelint::airflow
