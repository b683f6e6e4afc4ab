// Follows the renaming of a column through one query, by tracing it again after each edit.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lang/sql/ast.h"
#include "lang/sql/lineage.h"

namespace pipelint::lsp {

struct QueryRename {
  std::string old_name;  // in lower case
  std::string new_name;

  // Traces a text. With `is_renamed`, the tables whose column is renamed have it under the new name.
  std::function<sql::Lineage(std::string_view text, bool is_renamed)> trace;
  std::function<bool(const sql::Relation&)> has_renamed_column;

  bool renames_output = false;  // the query itself makes the column that is renamed
  bool keeps_output = false;    // its own column keeps the old name
};

// The ranges are of the original text.
struct QueryEdits {
  std::vector<sql::Range> renamed;
  std::optional<sql::Range> aliased;  // a select item that gains an alias
  std::vector<sql::Range> ambiguous;  // names that may be another table's
  bool is_output_renamed = false;
  bool has_failed = false;  // the output did not get the name that was asked for
};

QueryEdits rename_in_query(std::string_view text, const QueryRename& rename);

}  // namespace pipelint::lsp
