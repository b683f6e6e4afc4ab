#include "base/source.h"

#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"

namespace pipelint {
namespace {

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](size_t at) {
    const char32_t first = static_cast<unsigned char>(bytes[at]);
    const char32_t second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if (code >> 10 == 0x36 && at + 3 < bytes.size() && unit(at + 2) >> 10 == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10) + (unit(at) & 0x3ff);
    }
    append_utf8(text, code);
  }
  return text;
}

std::string from_latin1(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) append_utf8(text, static_cast<unsigned char>(byte));
  return text;
}

Encoding convert_to_utf8(std::string& bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    bytes = from_utf16(std::string_view(bytes).substr(2), bytes[0] == '\xfe');
    return Encoding::Utf16;
  }
  if (!is_valid_utf8(bytes)) {
    bytes = from_latin1(bytes);
    return Encoding::Latin1;
  }
  if (!bytes.starts_with("\xef\xbb\xbf")) return Encoding::Utf8;
  bytes.erase(0, 3);
  return Encoding::Utf8WithBom;
}

void unify_line_ends(std::string& text) {
  size_t out = text.find('\r');
  if (out == std::string::npos) return;
  for (size_t in = out; in < text.size(); ++in) {
    if (text[in] == '\r' && text[in + 1] == '\n') continue;
    text[out++] = text[in] == '\r' ? '\n' : text[in];
  }
  text.resize(out);
}

}  // namespace

std::string_view SourceFile::slice(Span span) const {
  return std::string_view(text).substr(std::min<size_t>(span.begin, text.size()), span.end - span.begin);
}

SourcePtr decode_source(std::string_view path, std::string bytes) {
  const Encoding encoding = convert_to_utf8(bytes);
  if (bytes.find('\0') != std::string::npos) return unreadable_source(path, "is binary");
  unify_line_ends(bytes);
  const Hash hash = hash_combine(hash_text(bytes), static_cast<Hash>(encoding));
  const bool has_directive = contains(bytes, kDirective);
  return std::make_shared<SourceFile>(
      SourceFile{FileId(path), std::move(bytes), encoding, "", hash, has_directive});
}

SourcePtr unreadable_source(std::string_view path, std::string problem) {
  const Hash hash = ~hash_text(problem);
  return std::make_shared<SourceFile>(SourceFile{FileId(path), "", Encoding::Utf8, std::move(problem), hash});
}

}  // namespace pipelint
