// Where a dbt var may get its value: the project's file, or a command.
#pragma once

#include <string_view>

#include "dbt/project.h"
#include "pipeline/tables/graph.h"

namespace pipelint::rules {

// Whether the `vars` of one package set it for the files of another, or its own.
bool gives_var(const dbt::Package& giver, const dbt::Package& reader, std::string_view name);

// A command of the repository that may give the var a value; unset when there is none.
Span command_passing(const graph::Graph& graph, const dbt::Project& project, std::string_view name);

}  // namespace pipelint::rules
