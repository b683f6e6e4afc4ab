#include "airflow/model.h"

#include <algorithm>

namespace pipelint::airflow {

bool Dag::is_exact() const {
  const auto is_certain = [&](const auto& part) { return guard.implies(part.guard); };
  return tasks_complete && edges_complete && std::all_of(tasks.begin(), tasks.end(), is_certain) &&
         std::all_of(edges.begin(), edges.end(), is_certain);
}

bool Task::is_a(std::string_view class_name) const {
  const auto matches = [&](const std::string& name) { return last_name(name) == class_name; };
  return matches(operator_name) || std::any_of(external_bases.begin(), external_bases.end(), matches);
}

}  // namespace pipelint::airflow
