// Resolves the name under the cursor to what it stands for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/source.h"
#include "dbt/render/rendering.h"
#include "pipeline/reach/data_flow.h"

namespace pipelint::dbt {
struct Macro;
struct Package;
}  // namespace pipelint::dbt

namespace pipelint::lsp {

// What a name in a file stands for: a macro, a table, or a column of a table.
struct Symbol {
  Span mention;
  Span definition;  // may be unset
  Dataset table;
  std::string column;  // in lower case
  const dbt::Macro* macro = nullptr;

  // Set where a select item both reads the column of `table` and gives this node one of that name.
  const dbt::Node* own_column = nullptr;
};

// There are several when a ref is computed in a loop, or a YAML entry has versions.
std::vector<Symbol> symbols_at(const DataFlow& flow, const SourceFile& file, size_t offset);

// The project whose names are in reach in that file, or null.
const dbt::Project* project_of(const dbt::Repository& repository, FileId file);
const dbt::Package& package_of(const dbt::Project& project, FileId file);

Span word_at(const SourceFile& file, size_t offset);  // may be empty

// A ref() or source() whose names are literals.
struct WrittenRef {
  dbt::RelationCall call;
  Span span;
  Span name;  // without its quotes
};

std::optional<WrittenRef> written_ref_at(const SourceFile& file, size_t offset);

// As a file of the package `from` finds it; else null. `package` is empty for a plain name.
const dbt::Macro* macro_named(const dbt::Project& project, const dbt::Package& from, std::string_view package,
                              std::string_view name);

// With its name as it is written there. Null if no macro is called or defined at that place.
std::pair<const dbt::Macro*, Span> macro_called_at(const dbt::Project& project, const SourceFile& file,
                                                   size_t offset);

}  // namespace pipelint::lsp
