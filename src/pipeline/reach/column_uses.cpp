#include "pipeline/reach/column_uses.h"

#include <algorithm>

#include "base/text.h"

namespace pipelint {
namespace {

// Where the query names the column; unset if it does not.
Span first_mention(const sql::Lineage& lineage, sql::RelationIndex relation, const std::string& column) {
  for (const sql::Read& read : *lineage.reads) {
    if (read.relation == relation && read.column == column) return read.span;
  }
  return {};
}

// A name that several tables in reach may have.
Span possible_mention(const sql::Lineage& lineage, sql::RelationIndex relation, const std::string& column) {
  for (const sql::Unresolved& name : lineage.unresolved) {
    if (name.column == column && has_item(name.searched, relation)) return name.span;
  }
  return {};
}

bool hides_sql(const sql::Lineage& lineage) {
  using enum sql::Gap::Kind;
  return lineage.gap &&
         has_item(std::initializer_list<sql::Gap::Kind>{Hole, Dynamic, Unparsed, Varying, TooLarge},
                  lineage.gap->kind);
}

void add_traced_uses(const DataEdge& edge, const std::string& column, std::vector<ColumnUse>& uses) {
  const sql::Lineage& lineage = *edge.reader->lineage;
  const auto is_it = [&](const sql::Origin& origin) {
    return origin.relation == *edge.relation && origin.column == column;
  };
  for (const sql::Column& output : lineage.columns) {
    if (std::ranges::none_of(output.origins, is_it)) continue;
    uses.push_back({comes_by_star(lineage, output) ? Tie::Star : Tie::Selects, output.name,
                    output.definition ? output.definition : output.item});
  }
  const bool passes = std::ranges::any_of(lineage.passed_through, [&](const sql::PassThrough& star) {
    return star.relation == *edge.relation && !has_item(star.except, column);
  });
  if (passes && lineage.find(column) == nullptr) uses.push_back({Tie::Star, column, edge.span});
}

}  // namespace

bool comes_by_star(const sql::Lineage& lineage, const sql::Column& column) {
  const sql::Origin* origin = column.copy_of();
  return origin != nullptr && origin->column == column.name &&
         std::ranges::any_of(lineage.passed_through, [&](const sql::PassThrough& star) {
           return star.relation == origin->relation && !has_item(star.except, column.name);
         });
}

std::vector<ColumnUse> uses_of_column(const DataEdge& edge, const std::string& column) {
  const sql::Lineage& lineage = *edge.reader->lineage;
  const sql::Column* namesake = lineage.find(column);
  const std::string kept = namesake != nullptr || !lineage.complete() ? column : "";
  if (!edge.relation) {
    if (lineage.complete() && std::ranges::all_of(lineage.columns, &sql::Column::traced)) return {};
    return {{Tie::MayUse, kept, edge.span}};
  }
  std::vector<ColumnUse> uses;
  add_traced_uses(edge, column, uses);
  const Span sure = first_mention(lineage, *edge.relation, column);
  const Span possible = possible_mention(lineage, *edge.relation, column);
  const Span mention = sure ? sure : possible;
  for (const sql::Column& output : lineage.columns) {
    const bool is_listed =
        std::ranges::any_of(uses, [&](const auto& use) { return use.output == output.name; });
    if (output.traced || is_listed) continue;
    const Span place = output.definition ? output.definition : output.item;
    if (&output == namesake || (mention && place.contains(mention)))
      uses.push_back({Tie::MayUse, output.name, place});
  }
  if (!uses.empty()) return uses;
  if (hides_sql(lineage)) return {{Tie::MayUse, kept, lineage.gap->span ? lineage.gap->span : edge.span}};
  if (mention) return {{sure ? Tie::Filters : Tie::MayUse, "", mention}};
  return {};
}

bool has_sql_word(std::string_view text, std::string_view word) {
  const std::string lower = to_lower(text);
  for (size_t at = lower.find(word); at != std::string::npos; at = lower.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || !is_word_char(lower[at - 1])) && (end == lower.size() || !is_word_char(lower[end])))
      return true;
  }
  return false;
}

}  // namespace pipelint
