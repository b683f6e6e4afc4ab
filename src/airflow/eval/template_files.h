// Looks for a template's file as Airflow's loader would.
#pragma once

#include <string_view>

#include "airflow/eval/graph.h"

namespace pipelint::airflow::eval {

struct TemplateFile {
  SourcePtr source;  // null if it is not found

  // That the deployment has the same file, or lacks it too. A folder on the search path that is given as it
  // is deployed makes this Likely, if the repository has a folder that ends like it.
  enum class Certainty { Sure, Likely, None } certainty = Certainty::Sure;
};

TemplateFile find_template_file(DagObject& dag, std::string_view name);

}  // namespace pipelint::airflow::eval
