#include "airflow/value.h"

#include <algorithm>

namespace pipelint::airflow {

const Entry* find_entry(const std::vector<Entry>& entries, std::string_view name) {
  const auto found =
      std::find_if(entries.begin(), entries.end(), [&](const Entry& entry) { return entry.name == name; });
  return found == entries.end() ? nullptr : &*found;
}

std::string_view last_name(std::string_view dotted_name) {
  return dotted_name.substr(dotted_name.rfind('.') + 1);
}

}  // namespace pipelint::airflow
