// What a project does with a model or a column, which decides whether a fault in it would harm anything.
#pragma once

#include <vector>

#include "dbt/keys/grain.h"
#include "dbt/project.h"

namespace pipelint::dbt {

// In a small project, the models that will read another are still to be written, so their absence shows
// nothing.
bool is_established(const Project& project);

// It lies in a folder of tests or examples, and so builds nothing that anyone reads.
bool is_fixture(const Project& project);

// A fact, a dimension or a report, by its name or its folder.
bool is_mart(const Node& node);

// A model that reads no table, or only such models, among many real ones.
bool is_placeholder(const Node& node);

// A staging or intermediate model that no model and no exposure reads.
bool is_dead_end(const Node& node);

// The folders in which no model has a test, if the project is established and most of its models have one.
StringSet find_untested_folders(const Project& project);

// Whether some model joins on the column or on a copy of it.
bool is_joined_on(const NodeColumn& column);

}  // namespace pipelint::dbt
