// Tells the DAG folder that an image or a Compose file deploys from others that only lie below it.
#pragma once

#include <string_view>

#include "airflow/deployment.h"

namespace pipelint::airflow {

// The nearest image or Compose file above it runs Airflow on another `dags` folder, and says nothing of this
// one, which has no pin of its own either.
bool is_left_out_of_stack(Inputs& inputs, const Deployment& deployment, std::string_view dag_folder);

}  // namespace pipelint::airflow
