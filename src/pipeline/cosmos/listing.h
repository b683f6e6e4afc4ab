// Lists the dbt resources that Cosmos would be given.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dbt/project.h"
#include "dbt/selection.h"

namespace pipelint::cosmos {

// A model, seed, snapshot, source, test or exposure, as `dbt ls` prints it.
struct Resource {
  std::string_view kind;
  std::string name;  // the end of its unique id: "orders.v2", "shop.orders"
  const dbt::Config* config = nullptr;
  const dbt::Node* node = nullptr;
  const dbt::Source* source = nullptr;

  std::vector<size_t> parents;  // those that are listed too
  size_t parent_count = 0;      // listed or not
};

// What `dbt ls` lists, with nodes and sources before what reads them. Throws NotKnown unless all of it,
// and each dependency, is certain. With `tests`, those of them that read something selected take the place of
// the selection's own.
std::vector<Resource> list_resources(const dbt::Project& project, const dbt::Selection& selection,
                                     const dbt::Selection* tests);

}  // namespace pipelint::cosmos
