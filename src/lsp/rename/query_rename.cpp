#include "lsp/rename/query_rename.h"

#include <algorithm>
#include <set>

#include "base/text.h"

namespace pipelint::lsp {
namespace {

constexpr size_t kMostPasses = 200;  // each CTE on a column's way takes one

// The text with the edits so far, and the way back to the original's offsets.
class EditedText {
 public:
  EditedText(std::string_view original, const QueryRename& rename, const QueryEdits& edits) {
    std::vector<std::pair<sql::Range, std::string>> splices;
    splices.reserve(edits.renamed.size() + 1);
    for (const sql::Range range : edits.renamed) splices.emplace_back(range, rename.new_name);
    if (edits.aliased) {
      splices.emplace_back(sql::Range{edits.aliased->end, edits.aliased->end},
                           " as " + (rename.keeps_output ? rename.old_name : rename.new_name));
    }
    std::ranges::sort(splices, {}, [](const auto& splice) { return splice.first.begin; });
    size_t done = 0;
    for (const auto& [range, replacement] : splices) {
      text.append(original.substr(done, range.begin - done)).append(replacement);
      done = range.end;
      marks_.emplace_back(text.size(), done);
    }
    text.append(original.substr(done));
  }

  // For an offset that lies in no replacement.
  uint32_t original_offset(size_t offset) const {
    const auto mark =
        std::prev(std::ranges::upper_bound(marks_, offset, {}, [](const auto& one) { return one.first; }));
    return static_cast<uint32_t>(mark->second + (offset - mark->first));
  }

  // Of `orders.total`, the last word. Nothing unless that is the name.
  std::optional<sql::Range> original_name(Span span, std::string_view name) const {
    size_t end = std::min<size_t>(span.end, text.size());
    if (end > span.begin && contains("\"`]", text.substr(end - 1, 1))) --end;
    if (end < span.begin + name.size()) return std::nullopt;
    const size_t begin = end - name.size();
    if (!equals_ignoring_case(std::string_view(text).substr(begin, name.size()), name) ||
        (begin > 0 && is_word_char(text[begin - 1])))
      return std::nullopt;
    const uint32_t original = original_offset(begin);
    return sql::Range{original, static_cast<uint32_t>(original + name.size())};
  }

  std::string text;

 private:
  std::vector<std::pair<size_t, size_t>> marks_{{0, 0}};  // offsets here, and in the original
};

// What a mention of the old name means: a table by its number or name, or nothing that is known.
struct Binding {
  sql::Range range;
  std::string table;
  bool is_renamed = false;
  bool may_be_renamed = false;
};

std::vector<Binding> bindings_in(const sql::Lineage& lineage, const EditedText& text,
                                 const QueryRename& rename) {
  std::vector<Binding> bindings;
  const auto is_renamed = [&](sql::RelationIndex at) {
    return rename.has_renamed_column(lineage.relations[at]);
  };
  for (const sql::Read& read : *lineage.reads) {
    const auto range =
        read.column == rename.old_name ? text.original_name(read.span, read.column) : std::nullopt;
    if (range) bindings.push_back({*range, std::to_string(read.relation), is_renamed(read.relation)});
  }
  for (const sql::Unresolved& name : lineage.unresolved) {
    const auto range =
        name.column == rename.old_name ? text.original_name(name.span, name.column) : std::nullopt;
    if (range) bindings.push_back({*range, "", false, std::ranges::any_of(name.searched, is_renamed)});
  }
  return bindings;
}

// Whether a select item is a name, perhaps with its table, and has no alias.
bool is_bare_name(std::string_view item) {
  return std::ranges::all_of(item, [](char c) { return is_word_char(c) || contains(".\"`[]", {&c, 1}); });
}

class QueryRenamer {
 public:
  QueryRenamer(std::string_view text, const QueryRename& rename) : text_(text), rename_(rename) {}

  QueryEdits run() && {
    const EditedText original(text_, rename_, edits_);
    const sql::Lineage before = rename_.trace(text_, false);
    for (const Binding& binding : bindings_in(before, original, rename_)) {
      if (binding.may_be_renamed) edits_.ambiguous.push_back(binding.range);
      if (!binding.is_renamed) others_.emplace(binding.range.begin, binding.table);
    }
    const sql::Column* output = before.find(rename_.old_name);
    if (rename_.renames_output && output != nullptr) rename_definition(*output, original);
    sql::Lineage after = settle();
    const bool has_lost_name = output != nullptr && after.find(rename_.old_name) == nullptr;
    if (rename_.keeps_output && has_lost_name && slice(output->item).ends_with('*')) {
      edits_.is_output_renamed = true;
    } else if (rename_.keeps_output && has_lost_name) {
      edits_.aliased = sql::Range{output->item.begin, output->item.end};
    } else {
      edits_.is_output_renamed = has_lost_name || (output == nullptr && passes_renamed_column(before));
    }
    edits_.has_failed |=
        rename_.renames_output && (!has_lost_name || after.find(rename_.new_name) == nullptr);
    return std::move(edits_);
  }

 private:
  std::string_view slice(Span span) const { return text_.substr(span.begin, span.end - span.begin); }

  bool passes_renamed_column(const sql::Lineage& lineage) const {
    return std::ranges::any_of(lineage.passed_through, [&](const sql::PassThrough& star) {
      return rename_.has_renamed_column(lineage.relations[star.relation]) &&
             !has_item(star.except, rename_.old_name);
    });
  }

  void rename_definition(const sql::Column& column, const EditedText& original) {
    for (const Span item : {column.definition, column.item}) {
      const std::optional<sql::Range> name = original.original_name(item, rename_.old_name);
      if (!name || is_bare_name(slice(item))) continue;
      // Without an alias, `total::date` and `payload:total` take their names from the expression.
      const size_t before = text_.find_last_not_of("\"`[", name->begin - 1);
      if (is_space(text_[before]) || text_[before] == ')') return edits_.renamed.push_back(*name);
    }
    if (!slice(column.item).ends_with('*')) edits_.aliased = sql::Range{column.item.begin, column.item.end};
  }

  // Renames each mention that means the column, or that an edit has given another meaning, until none does.
  sql::Lineage settle() {
    for (size_t pass = 0;; ++pass) {
      const EditedText edited(text_, rename_, edits_);
      sql::Lineage lineage = rename_.trace(edited.text, true);
      const size_t known = edits_.renamed.size();
      for (const Binding& binding : bindings_in(lineage, edited, rename_)) {
        const auto is_it = [&](sql::Range range) { return range.begin == binding.range.begin; };
        if (!means_other_column(binding) && std::ranges::none_of(edits_.renamed, is_it))
          edits_.renamed.push_back(binding.range);
      }
      edits_.has_failed = pass == kMostPasses;
      if (edits_.renamed.size() == known || edits_.has_failed) return lineage;
    }
  }

  // A table that is known to have a column of the old name outranks an alias of that name.
  bool means_other_column(const Binding& binding) const {
    return !binding.is_renamed && std::ranges::any_of(others_, [&](const auto& other) {
      return other.first == binding.range.begin || (!binding.table.empty() && other.second == binding.table);
    });
  }

  std::string_view text_;
  const QueryRename& rename_;
  QueryEdits edits_;
  std::set<std::pair<uint32_t, std::string>> others_;  // mentions of other columns of that name
};

}  // namespace

QueryEdits rename_in_query(std::string_view text, const QueryRename& rename) {
  return QueryRenamer(text, rename).run();
}

}  // namespace pipelint::lsp
