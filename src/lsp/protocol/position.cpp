#include "lsp/protocol/position.h"

#include <algorithm>

#include "base/utf8.h"
#include "lsp/protocol/message.h"

namespace pipelint::lsp {
namespace {

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

// Moves past one character, and gives its length in the client's units.
size_t step(std::string_view text, size_t& at, PositionEncoding encoding) {
  const size_t start = at;
  const char32_t code = next_code_point(text, at);
  if (encoding == PositionEncoding::Utf8) return at - start;
  return encoding == PositionEncoding::Utf16 && code > 0xffff ? 2 : 1;
}

size_t line_start(std::string_view text, size_t line) {
  size_t at = 0;
  for (; line > 0 && at < text.size(); ++at) {
    if (is_line_end(text[at]) && text.substr(at, 2) != "\r\n") --line;
  }
  return at;
}

}  // namespace

TextPosition read_position(const Json& position) {
  const auto field = [&](std::string_view key) {
    return static_cast<size_t>(std::max<int64_t>(require_integer(position, key), 0));
  };
  return {field("line"), field("character")};
}

size_t count_units(std::string_view text, PositionEncoding encoding) {
  size_t units = 0;
  for (size_t at = 0; at < text.size();) units += step(text, at, encoding);
  return units;
}

size_t offset_at(std::string_view text, TextPosition position, PositionEncoding encoding) {
  size_t at = line_start(text, position.line);
  for (size_t units = 0, next = at; at < text.size() && !is_line_end(text[at]); at = next) {
    units += step(text, next, encoding);
    if (units > position.character) break;
  }
  return at;
}

void apply_change(std::string& text, const Json& change, PositionEncoding encoding) {
  const std::string& replacement = require_string(change, "text");
  if (!change["range"]) {
    text = replacement;
    return;
  }
  const size_t start = offset_at(text, read_position(change["range"]["start"]), encoding);
  const size_t end = offset_at(text, read_position(change["range"]["end"]), encoding);
  text.replace(std::min(start, end), std::max(start, end) - std::min(start, end), replacement);
}

}  // namespace pipelint::lsp
