// The names that `pipelint ls` gives, for dbt's --select.
#pragma once

#include <string>
#include <vector>

#include "dbt/selection.h"
#include "pipeline/change/edits.h"

namespace pipelint {

struct ListRequest {
  dbt::SelectionRequest selection;
  std::vector<std::string>
      types;    // as for dbt's --resource-type; none means all that `dbt build` needs named
  Scope scope;  // the projects that it touches are listed
};

struct NodeListing {
  std::vector<std::string> names;      // sorted, each once
  std::vector<std::string> unmatched;  // terms that select nothing in any project
  bool is_exact = true;  // else something that may be selected is listed, or is in an absent package
};

// With `before`, only what the change affects. Throws UserError for a selection that dbt refuses.
NodeListing list_nodes(const ListRequest& request, const Revision& after, const Revision* before);

}  // namespace pipelint
