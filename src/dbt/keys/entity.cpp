#include "dbt/keys/entity.h"

#include <array>
#include <utility>

#include "base/text.h"

namespace pipelint::dbt {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 17> kPluralEndings{{
    {"", ""},
    {"s", ""},
    {"ses", "s"},
    {"xes", "x"},
    {"zes", "z"},
    {"zzes", "z"},
    {"hes", "h"},
    {"oes", "o"},
    {"ies", "y"},
    {"ves", "f"},
    {"ves", "fe"},
    {"ses", "sis"},
    {"ices", "ex"},
    {"ices", "ix"},
    {"people", "person"},
    {"children", "child"},
    {"men", "man"},
}};

std::string_view without_layer(std::string_view name) {
  if (const size_t source = name.rfind("__"); source != std::string_view::npos)
    name.remove_prefix(source + 2);
  if (is_one_of(name.substr(0, 4), {"stg_", "dim_", "fct_"})) name.remove_prefix(4);
  return name;
}

}  // namespace

std::vector<std::string> entity_id_names(std::string_view model_name) {
  const std::string entity = to_lower(without_layer(model_name));
  std::vector<std::string> names;
  for (const auto& [plural, singular] : kPluralEndings) {
    if (!entity.ends_with(plural)) continue;
    names.push_back(entity.substr(0, entity.size() - plural.size()).append(singular).append("_id"));
  }
  return names;
}

}  // namespace pipelint::dbt
