#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pipelint::dbt {

struct Project;

// The generic tests of the project or an installed package; failing that, those that a well-known
// package has ever had. Sorted, and without "test_".
std::vector<std::string> tests_of_package(const Project& project, std::string_view package);

}  // namespace pipelint::dbt
