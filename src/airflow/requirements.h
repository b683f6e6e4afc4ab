// The distributions that a repository asks for.
#pragma once

#include <string>
#include <vector>

#include "base/source.h"

namespace pipelint::airflow {

// Of a requirements file, a pyproject.toml or a Pipfile, spelt as packages are; none for any other file.
std::vector<std::string> read_requirements(const SourceFile& file);

}  // namespace pipelint::airflow
