// Finds top-level modules that are still imported under a name that no file has any more.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "airflow/local_packages.h"

namespace pipelint::airflow {

// The functions, classes and constants that a file defines at its top level, by its text.
std::vector<std::string> scan_definitions(std::string_view text);

// By the imported name: the one file that defines all that is imported from it. Nothing else tells such a
// module from an installed one.
std::map<std::string, std::string, std::less<>> find_renamed_modules(const std::vector<Importer>& files);

}  // namespace pipelint::airflow
