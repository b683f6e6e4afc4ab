#include "lsp/locator.h"

#include <algorithm>

namespace pipelint::lsp {

const Locator::Text& Locator::text_of(FileId file) {
  if (const auto found = texts_.find(file); found != texts_.end()) return found->second;
  SourcePtr source = workspace_.source(file);
  if (!source) source = decode_source(file.path(), "");
  Text text{source, LineIndex(source->text)};
  if (source->encoding == Encoding::Utf8WithBom && document(file) != nullptr)
    text.mark_units = count_units("\xef\xbb\xbf", editor_.client().encoding);
  return texts_.emplace(file, std::move(text)).first->second;
}

uint32_t Locator::offset(FileId file, const Json& position) {
  const Text& text = text_of(file);
  TextPosition place = read_position(position);
  if (place.line == 0) place.character -= std::min(place.character, text.mark_units);
  return static_cast<uint32_t>(offset_at(text.source->text, place, editor_.client().encoding));
}

void Locator::write_position(JsonWriter& json, const Text& text, size_t offset) const {
  const uint32_t line = text.lines.line_of(offset);
  const std::string_view before = text.lines.line_text(line).substr(0, offset - text.lines.line_start(line));
  const size_t character = count_units(before, editor_.client().encoding) + (line == 1 ? text.mark_units : 0);
  json.begin_object().key("line").number(line - 1).key("character").number(character).end_object();
}

void Locator::write_range(JsonWriter& json, Span span) {
  const Text& text = text_of(span.file);
  write_position(json.begin_object().key("start"), text, span.begin);
  write_position(json.key("end"), text, span.end);
  json.end_object();
}

void Locator::write_shown_range(JsonWriter& json, Span span) {
  if (source(span.file).slice(span).ends_with('\n')) --span.end;
  write_range(json, span);
}

void Locator::write_location(JsonWriter& json, Span span) {
  write_shown_range(json.begin_object().key("uri").string(uri(span.file)).key("range"), span);
  json.end_object();
}

}  // namespace pipelint::lsp
