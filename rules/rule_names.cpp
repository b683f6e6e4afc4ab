#include "rules/rule_names.h"

#include "base/path.h"
#include "base/text.h"

namespace pipelint::rules {

std::string advise_on_rule_name(std::string_view name, const std::vector<std::string>& known) {
  std::vector<std::string> in_other_families;
  for (const std::string& rule : known) {
    if (paths::file_name(rule) == paths::file_name(name)) in_other_families.push_back(rule);
  }
  if (!in_other_families.empty()) return "did you mean " + quoted_list(in_other_families, "or") + "?";
  return did_you_mean(name, known).value_or("`pipelint rules` lists them all");
}

}  // namespace pipelint::rules
