// Checks statements of any kind, such as a hook's, as far as they are made of queries.
#pragma once

#include <string_view>
#include <vector>

#include "lang/sql/lineage.h"

namespace pipelint::sql {

struct ScriptTrace {
  // For their faults and unresolved names. With a syntax error there is just one, which holds it.
  std::vector<Lineage> queries;
  bool keeps_names = false;  // it surely leaves every table's columns as they are
};

// Brackets, quotes and commas are checked throughout. Names are bound in SELECT, INSERT, CREATE ... AS,
// UPDATE, DELETE and the ON of a MERGE, until a statement may have changed what they mean.
ScriptTrace trace_script(std::string_view text, const TraceOptions& options);

}  // namespace pipelint::sql
