// Every place that names a column, a model or a macro, with the edits that would rename it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/analysis.h"
#include "pipeline/reach/data_flow.h"

namespace pipelint::dbt {
struct Macro;
}

namespace pipelint::lsp {

struct Mentions {
  std::vector<Span> places;
  std::vector<Edit> edits;
  std::vector<Label> obstacles;  // uses that no edit is sure to follow; their places are mentions too

  Span declaration;
  std::optional<std::pair<FileId, FileId>> moved_file;
  std::vector<const dbt::Node*> renamed_in;  // of a column: the nodes whose tables have it under the new name

  void replace(Span place, std::string_view text);
  void obstruct(Span place, std::string reason);
};

// `column` is in lower case.
Mentions mentions_of_column(const Analysis& analysis, const DataFlow& flow, const Dataset& dataset,
                            const std::string& column, const std::string& new_name);
Mentions mentions_of_table(const Analysis& analysis, const DataFlow& flow, const Dataset& dataset,
                           const std::string& new_name);
Mentions mentions_of_macro(const Analysis& analysis, const dbt::Project& project, const dbt::Macro& macro,
                           const std::string& new_name);

// Where the word stands whole inside the span, in any case.
std::vector<Span> find_word(const Analysis& analysis, Span within, std::string_view word);
Span whole_file(const Analysis& analysis, FileId file);

// Its SQL, Python, macro and properties files, with dbt_project.yml and those of its packages.
std::vector<SourcePtr> files_of_project(const Analysis& analysis, const dbt::Project& project);

}  // namespace pipelint::lsp
