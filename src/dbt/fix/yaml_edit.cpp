#include "dbt/fix/yaml_edit.h"

#include "base/text.h"
#include "lang/yaml/scalar_type.h"

namespace pipelint::dbt {
namespace {

size_t column_of(const SourceFile& source, size_t offset) {
  return offset == 0 ? 0 : offset - (source.text.rfind('\n', offset - 1) + 1);
}

std::string write_scalar(const std::string& text, bool in_flow) {
  const std::string_view punctuation = in_flow ? ".()'" : ".()', =";
  const auto is_safe = [&](char c) {
    return is_word_char(c) || punctuation.find(c) != std::string_view::npos;
  };
  const bool plain = !text.empty() && is_word_char(text.front()) && text.back() != ' ' &&
                     std::all_of(text.begin(), text.end(), is_safe) &&
                     yaml::plain_kind(text) == yaml::Kind::String;
  if (plain) return text;
  return '"' + replace_all(replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n") + '"';
}

std::string write_flow(const Draft& draft);

std::string write_flow_parts(const Draft& draft) {
  std::vector<std::string> parts;
  parts.reserve(draft.parts.size());
  for (const Draft& part : draft.parts) {
    parts.push_back(draft.kind == Draft::Kind::Mapping ? part.key + ": " + write_flow(part)
                                                       : write_flow(part));
  }
  return join(parts, ", ");
}

std::string write_flow(const Draft& draft) {
  switch (draft.kind) {
    case Draft::Kind::List: return "[" + write_flow_parts(draft) + "]";
    case Draft::Kind::Mapping: return "{" + write_flow_parts(draft) + "}";
    case Draft::Kind::Literal: return draft.text;
    default: return write_scalar(draft.text, true);
  }
}

// Each line starts with its line break, so that the text can follow any line.
std::string write_block(const Draft& collection, size_t indent, const Indentation& indentation) {
  const bool is_list = collection.kind == Draft::Kind::List;
  std::string text;
  for (const Draft& part : collection.parts) {
    text += '\n' + std::string(indent, ' ');
    text += is_list ? '-' + std::string(indentation.item - 1, ' ') : part.key + ':';
    if (part.parts.empty() || part.prefers_flow) {
      if (!is_list) text += ' ';
      text += part.kind == Draft::Kind::Scalar ? write_scalar(part.text, false) : write_flow(part);
    } else if (is_list) {
      text += trim(write_block(part, indent + indentation.item, indentation));
    } else {
      const size_t step = part.kind == Draft::Kind::List ? indentation.list : indentation.mapping;
      text += write_block(part, indent + step, indentation);
    }
  }
  return text;
}

bool is_blank_line_before(const SourceFile& source, size_t offset) {
  const size_t start = offset - column_of(source, offset);
  return start >= 2 && source.text[start - 2] == '\n';
}

}  // namespace

Draft keyed(std::string key, Draft value) {
  value.key = std::move(key);
  return value;
}

Indentation indentation_of(const SourceFile& source, const yaml::Entry& section) {
  const yaml::Node& list = *section.value;
  Indentation found;
  if (list.style != yaml::Style::Block || list.alias || list.items.empty()) return found;
  const size_t key = column_of(source, section.key->span.begin);
  const size_t dash = column_of(source, list.span.begin);
  found.list = dash > key ? dash - key : 0;
  const size_t item = source.text.find_first_not_of(' ', list.span.begin + 1);
  if (item < source.text.size() && is_letter(source.text[item])) found.item = item - list.span.begin;
  found.mapping = std::max(found.list, found.item);
  // The entry's own lists may be indented otherwise than the top-level one.
  for (const yaml::Entry& entry : list.items.front()->entries) {
    if (entry.merged || entry.value->alias || !entry.value->is_sequence() ||
        entry.value->style != yaml::Style::Block)
      continue;
    found.list = column_of(source, entry.value->span.begin) - column_of(source, entry.key->span.begin);
  }
  return found;
}

std::string write_document(const Draft& mapping, const Indentation& indentation) {
  std::vector<std::string> sections;
  sections.reserve(mapping.parts.size());
  for (const Draft& part : mapping.parts) {
    sections.push_back(write_block(Draft::mapping({part}), 0, indentation).substr(1) + '\n');
  }
  return join(sections, "\n");
}

bool YamlEditor::extend(const yaml::Node& mapping, const Draft& keyed_list) {
  if (!mapping.is_mapping() || mapping.shared) return false;
  const bool in_flow = mapping.style == yaml::Style::Flow;
  const size_t indent = column_of(source_, mapping.span.begin);
  const yaml::Entry* entry = mapping.find(keyed_list.key);
  if (entry == nullptr) {
    if (in_flow && source_.text[mapping.span.begin] != '{') return false;
    in_flow ? append_flow(mapping, Draft::mapping({keyed_list}))
            : insert_lines(mapping.span.end, indent, Draft::mapping({keyed_list}));
    return true;
  }
  const yaml::Node& list = *entry->value;
  if (entry->merged || list.shared) return false;
  if (list.is_null() && list.text.empty() && !in_flow) {
    insert_lines(list.span.end, indent + indentation_.list, keyed_list);
  } else if (list.is_sequence() && list.style == yaml::Style::Flow) {
    append_flow(list, keyed_list);
  } else if (list.is_sequence()) {
    for (const Draft& item : keyed_list.parts) insert_after(list, *list.items.back(), item);
  } else {
    return false;
  }
  return true;
}

void YamlEditor::insert_after(const yaml::Node& list, const yaml::Node& item, const Draft& draft) {
  const bool spaced =
      list.items.size() > 1 && is_blank_line_before(source_, list.items.back()->written_span().begin);
  insert_lines(item.written_span().end, column_of(source_, list.span.begin), Draft::list({draft}), spaced);
}

void YamlEditor::insert_lines(size_t after, size_t indent, const Draft& collection, bool spaced) {
  const size_t line_end = std::min(source_.text.find('\n', after), source_.text.size());
  // A list whose dashes line up with its key lies inside that key's mapping.
  const size_t depth = 2 * indent + (collection.kind == Draft::Kind::List ? 1 : 0);
  insertions_.push_back(
      {line_end, depth, (spaced ? "\n" : "") + write_block(collection, indent, indentation_)});
}

void YamlEditor::append_flow(const yaml::Node& collection, const Draft& parts) {
  // After the last value, so that a trailing comma or comment stays where it is.
  size_t offset = collection.span.begin + 1;
  for (const yaml::Node* item : collection.items) offset = item->written_span().end;
  for (const yaml::Entry& entry : collection.entries) {
    if (!entry.merged) offset = std::max<size_t>(offset, entry.value->written_span().end);
  }
  const bool is_first = offset == collection.span.begin + 1;
  const bool is_empty = collection.items.empty() && collection.entries.empty();
  const std::string text = write_flow_parts(parts);
  insertions_.push_back({offset, std::string::npos, is_first ? text + (is_empty ? "" : ", ") : ", " + text});
}

std::vector<Edit> YamlEditor::edits() const {
  std::vector<Insertion> sorted = insertions_;
  std::stable_sort(sorted.begin(), sorted.end(), [](const Insertion& a, const Insertion& b) {
    return a.offset != b.offset ? a.offset < b.offset : a.depth > b.depth;
  });
  std::vector<Edit> edits;
  for (const Insertion& insertion : sorted) {
    if (edits.empty() || edits.back().span.begin != insertion.offset) {
      edits.push_back({source_.span(insertion.offset, insertion.offset), ""});
    }
    edits.back().text += insertion.text;
  }
  return edits;
}

}  // namespace pipelint::dbt
