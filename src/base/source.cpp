#include "base/source.h"

#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "base/utf8.h"
#include "platform/charset.h"

namespace pipelint {
namespace {

// Where iconv's name differs from Python's. Its own Shift JIS reads a backslash as a yen sign.
std::string iconv_name(const std::string& python_name) {
  if (is_one_of(python_name, {"shift-jis", "sjis"})) return "cp932";
  return python_name == "latin" ? "latin1" : replace_all(python_name, "latin-", "latin");
}

// `bytes` opens with its byte order mark.
std::string from_utf16(std::string_view bytes) {
  const size_t high = bytes.starts_with('\xfe') ? 0 : 1;
  const auto unit_at = [&](size_t at) -> char32_t {
    if (at + 1 >= bytes.size()) return 0xfffd;
    return static_cast<unsigned char>(bytes[at + high]) * 256U +
           static_cast<unsigned char>(bytes[at + 1 - high]);
  };
  std::string text;
  for (size_t at = 2; at < bytes.size(); at += 2) {
    char32_t code = unit_at(at);
    if ((code & 0xfc00) == 0xd800 && (unit_at(at + 2) & 0xfc00) == 0xdc00) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit_at(at) & 0x3ff));
    }
    append_utf8(text, code);
  }
  return text;
}

std::string with_replacement_characters(std::string_view bytes) {
  std::string text;
  for (size_t at = 0; at < bytes.size();) append_utf8(text, next_code_point(bytes, at));
  return text;
}

Encoding decode_in_place(std::string_view path, std::string& bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    bytes = from_utf16(bytes);
    return Encoding::Utf16;
  }
  const bool has_bom = bytes.starts_with("\xef\xbb\xbf");
  if (has_bom) bytes.erase(0, 3);
  if (is_valid_utf8(bytes)) return has_bom ? Encoding::Utf8WithBom : Encoding::Utf8;
  const std::string declared = paths::has_extension(path, ".py") ? declared_encoding(bytes) : "";
  const auto converted =
      declared.empty() ? std::nullopt : platform::convert_to_utf8(bytes, iconv_name(declared));
  bytes = converted ? *converted : with_replacement_characters(bytes);
  return converted ? Encoding::Declared : Encoding::Unknown;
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

std::string declared_encoding(std::string_view text) {
  for (int number = 1; number <= 2; ++number) {
    const std::string_view line = trim(text.substr(0, text.find('\n')));
    if (!line.empty() && !line.starts_with('#')) break;
    const size_t label = std::min(line.find("coding:"), line.find("coding="));
    if (label != std::string_view::npos) {
      std::string name;
      for (const char c : trim(line.substr(label + 7))) {
        if (!is_word_char(c) && c != '-' && c != '.') break;
        name += c == '_' ? '-' : to_lower(c);
      }
      return name.starts_with("utf8") || name.starts_with("utf-8") ? "" : name;
    }
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  }
  return "";
}

SourcePtr decode_source(std::string_view path, std::string bytes) {
  const Encoding encoding = decode_in_place(path, bytes);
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
