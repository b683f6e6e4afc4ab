#include "dbt/properties.h"

#include <algorithm>
#include <cstdlib>

namespace pipelint::dbt {

bool is_earlier_version(const std::string& a, const std::string& b) {
  const auto is_number = [](const std::string& text) {
    return !text.empty() && text.find_first_not_of("0123456789.") == std::string::npos;
  };
  if (!is_number(a) || !is_number(b)) return a < b;
  return std::strtod(a.c_str(), nullptr) < std::strtod(b.c_str(), nullptr);
}

std::string latest_version(const Entry& model) {
  const Value* stated = model.properties.find("latest_version");
  if (stated != nullptr && !stated->text.empty()) return stated->text;
  return std::max_element(
             model.parts.begin(), model.parts.end(),
             [](const Entry& a, const Entry& b) { return is_earlier_version(a.name.value, b.name.value); })
      ->name.value;
}

}  // namespace pipelint::dbt
