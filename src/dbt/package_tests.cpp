#include "dbt/package_tests.h"

#include "base/embedded.h"
#include "base/text.h"
#include "dbt/project.h"
#include "dbt/render/macros.h"

namespace pipelint::dbt {

std::vector<std::string> tests_of_package(const Project& project, std::string_view package) {
  std::vector<std::string> tests;
  const auto add = [&](std::string_view name, std::string_view prefix) {
    if (name.starts_with(prefix)) tests.emplace_back(name.substr(prefix.size()));
  };
  if (find_package(project, package) != nullptr) {
    for (const std::string& macro : project.macros->names_in(package)) add(macro, "test_");
  } else {
    const std::string prefix = std::string(package) + ".";
    for (const std::string_view line : split(embedded_file("dbt/data/package_tests.txt"), '\n'))
      add(line, prefix);
  }
  return tests;
}

}  // namespace pipelint::dbt
