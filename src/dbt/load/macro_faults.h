// Renders the Jinja that dbt runs beside the nodes' own, to find its faults.
#pragma once

#include "dbt/project.h"
#include "dbt/render/render.h"

namespace pipelint::dbt {

// The project's `on-run-` hooks, its naming macros, and its generic tests and materializations that are in
// use. `context` is that of its own files.
// Sets Project::macro_faults and Project::hook_faults.
void find_macro_faults(Inputs& inputs, const RenderContext& context, Project& project);

}  // namespace pipelint::dbt
