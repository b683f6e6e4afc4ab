// What completion can offer at a place. Each function gives no candidates where it does not apply.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/source.h"

namespace pipelint::airflow {
struct Repository;
}
namespace pipelint::dbt {
struct Node;
struct Project;
struct Repository;
}  // namespace pipelint::dbt

namespace pipelint::lsp {

// Each name, and a word on what it is.
using Candidates = std::map<std::string, std::string>;

struct Proposal {
  Candidates candidates;
  size_t begin = 0;  // of what has been typed
  bool needs_quotes = false;
};

// `typed` is the file up to the cursor.
Proposal propose_argument(const dbt::Repository& repository, const dbt::Project& project,
                          std::string_view typed);
Proposal propose_property(const dbt::Project& project, FileId file, std::string_view typed);
Proposal propose_macro(const dbt::Project& project, const SourceFile& file, size_t offset);

// After `alias.` in a model.
Proposal propose_column(const dbt::Repository& repository, const dbt::Project& project,
                        const SourceFile& file, size_t offset);

// Those of its SQL, and those of its entry if that is not all of them. The node may be null.
Candidates columns_of_node(const dbt::Node* node);

// A task's id, or a template's variable.
Proposal propose_in_dag(const airflow::Repository& airflow, const SourceFile& file, size_t offset);

}  // namespace pipelint::lsp
