#include "airflow/model.h"

#include <algorithm>

namespace pipelint::airflow {

bool Guard::excludes(const Guard& other) const {
  return std::any_of(arms.begin(), arms.end(), [&](const Arm& own) {
    return std::any_of(other.arms.begin(), other.arms.end(), [&](const Arm& arm) {
      return arm.condition == own.condition && arm.choice != own.choice;
    });
  });
}

bool Task::is_a(std::string_view class_name) const {
  const auto matches = [&](const std::string& name) { return last_name(name) == class_name; };
  return matches(operator_name) || std::any_of(external_bases.begin(), external_bases.end(), matches);
}

}  // namespace pipelint::airflow
