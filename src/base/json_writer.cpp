#include "base/json_writer.h"

#include <fmt/core.h>

#include <utility>

#include "base/utf8.h"

namespace pipelint {

JsonWriter& JsonWriter::key(std::string_view name) {
  string(name);
  text_ += indented_ ? ": " : ":";
  after_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::string(std::string_view text) {
  start_value();
  text_ += '"';
  for (size_t at = 0; at < text.size();) {
    const char32_t code = next_code_point(text, at);
    if (code == '"' || code == '\\') text_ += '\\';
    if (code == '\n') {
      text_ += "\\n";
    } else if (code < 0x20 || (code >= 0x7f && code < 0xa0)) {
      text_ += fmt::format("\\u{:04x}", static_cast<uint32_t>(code));
    } else {
      append_utf8(text_, code);
    }
  }
  text_ += '"';
  return *this;
}

JsonWriter& JsonWriter::literal(std::string_view json) {
  start_value();
  text_ += json;
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
  start_value();
  text_ += bracket;
  ++depth_;
  first_ = true;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  --depth_;
  if (indented_ && !first_) text_.append("\n").append(2 * depth_, ' ');
  text_ += bracket;
  first_ = false;
  return *this;
}

void JsonWriter::start_value() {
  if (std::exchange(after_key_, false) || depth_ == 0) return;
  if (!std::exchange(first_, false)) text_ += ',';
  if (indented_) text_.append("\n").append(2 * depth_, ' ');
}

}  // namespace pipelint
