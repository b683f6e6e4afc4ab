#include "workspace/jinja_tags.h"

#include <algorithm>

namespace pipelint {
namespace {

size_t past_string(std::string_view text, size_t quote) {
  size_t at = quote + 1;
  while (at < text.size() && text[at] != text[quote]) at += text[at] == '\\' ? 2 : 1;
  return at + 1;
}

size_t past_tag(std::string_view text, size_t open) {
  const std::string_view closer = text[open + 1] == '{' ? "}}" : "%}";
  size_t braces = 0;
  for (size_t at = open + 2; at < text.size();) {
    if (braces == 0 && text.substr(at, 2) == closer) return at + 2;
    if (text[at] == '{') ++braces;
    if (text[at] == '}' && braces > 0) --braces;
    at = text[at] == '\'' || text[at] == '"' ? past_string(text, at) : at + 1;
  }
  return text.size() + 1;
}

}  // namespace

Span jinja_tag_at(const SourceFile& file, size_t offset) {
  const std::string_view text = file.text;
  for (size_t at = text.find('{'); at < offset; at = text.find('{', at)) {
    const std::string_view opener = text.substr(at, 2);
    if (opener == "{{" || opener == "{%") {
      const size_t end = past_tag(text, at);
      if (offset < end) return file.span(at, std::min(end, text.size()));
      at = end;
    } else {
      at = opener == "{#" ? text.find("#}", at) : at + 1;
    }
  }
  return {};
}

std::vector<std::pair<size_t, size_t>> jinja_tags_in(std::string_view text) {
  std::vector<std::pair<size_t, size_t>> tags;
  for (size_t at = text.find('{'); at < text.size(); at = text.find('{', at)) {
    const std::string_view opener = text.substr(at, 2);
    if (opener == "{{" || opener == "{%") {
      at = tags.emplace_back(at, std::min(past_tag(text, at), text.size())).second;
    } else {
      at = opener == "{#" ? text.find("#}", at) : at + 1;
    }
  }
  return tags;
}

}  // namespace pipelint
