#include "lang/yaml/scalar_text.h"

#include <fmt/core.h>

#include <charconv>

#include "base/text.h"
#include "base/utf8.h"
#include "lang/yaml/refusal.h"
#include "lang/yaml/yaml.h"

namespace pipelint::yaml {
namespace {

class QuotedReader {
 public:
  QuotedReader(std::string_view text, size_t begin) : text_(text), begin_(begin), at_(begin + 1) {}

  // Reads one character, escape or run of white space. False at the closing quote.
  bool step() {
    if (at_ >= text_.size()) throw Refusal{begin_, "this quote is never closed"};
    const char quote = text_[begin_];
    const char next = text_[at_];
    if (next == quote) {
      if (quote == '"' || !text_.substr(at_).starts_with("''")) return false;
      value_ += quote;
      at_ += 2;
    } else if (next == '\\' && quote == '"') {
      read_escape();
    } else if (is_space(next)) {
      read_white_space(" ");
    } else {
      value_ += text_[at_++];
    }
    return true;
  }

  size_t offset() const { return at_; }
  std::string& value() { return value_; }

 private:
  void read_white_space(std::string_view for_one_break) {
    const size_t start = at_;
    size_t breaks = 0;
    for (; at_ < text_.size() && is_space(text_[at_]); ++at_) breaks += text_[at_] == '\n' ? 1 : 0;
    if (breaks == 0) value_ += text_.substr(start, at_ - start);
    if (breaks == 1) value_ += for_one_break;
    if (breaks > 1) value_.append(breaks - 1, '\n');
  }

  void read_escape() {
    static constexpr std::string_view kLetters = "0abt\tnvfre \"/\\N_LP";
    static constexpr std::u32string_view kMeanings{U"\0\a\b\t\t\n\v\f\r\x1b \"/\\\x85\xa0\u2028\u2029", 18};
    const size_t start = at_++;
    if (at_ >= text_.size()) return;
    if (text_[at_] == '\n') return read_white_space("");
    const char letter = text_[at_++];
    if (const size_t index = kLetters.find(letter); index != std::string_view::npos) {
      return append_utf8(value_, kMeanings[index]);
    }
    if (letter == 'x') return append_utf8(value_, read_hex(start, 2));
    if (letter == 'U') return append_utf8(value_, read_hex(start, 8));
    if (letter == 'u') return append_utf8(value_, with_low_surrogate(read_hex(start, 4)));
    throw bad_escape(start);
  }

  char32_t with_low_surrogate(char32_t high) {
    if (high < 0xd800 || high > 0xdbff || !text_.substr(at_).starts_with("\\u")) return high;
    const size_t start = at_;
    at_ += 2;
    const char32_t low = read_hex(start, 4);
    if (low >= 0xdc00 && low <= 0xdfff) return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
    at_ = start;
    return high;
  }

  char32_t read_hex(size_t escape, size_t length) {
    const std::string_view digits = text_.substr(at_, length);
    uint32_t code = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ptr;
    if (static_cast<size_t>(end - digits.data()) != length) throw bad_escape(escape);
    at_ += length;
    return code;
  }

  Refusal bad_escape(size_t start) const {
    size_t end = start + 1;
    next_code_point(text_, end);
    return {start, fmt::format("`{}` is not a valid escape; double the backslash or use single quotes",
                               text_.substr(start, end - start))};
  }

  std::string_view text_;
  size_t begin_;
  size_t at_;
  std::string value_;
};

bool starts_block_scalar(std::string_view text, size_t begin) {
  return text[begin] == '|' || text[begin] == '>';
}

size_t body_start(std::string_view text, size_t begin) {
  return starts_block_scalar(text, begin) ? std::min(text.find('\n', begin), text.size()) : begin;
}

size_t skip_white_space(std::string_view text, size_t at) {
  while (at < text.size() && is_space(text[at])) ++at;
  return at;
}

// Folding and indentation change white space only, so the other characters correspond one to one.
size_t offset_after_unquoted(std::string_view text, size_t begin, std::string_view value_prefix) {
  size_t at = body_start(text, begin);
  for (const char c : value_prefix) {
    if (!is_space(c)) at = skip_white_space(text, at) + 1;
  }
  return at;
}

size_t offset_in_quoted(std::string_view text, size_t begin, size_t value_offset) {
  QuotedReader reader(text, begin);
  while (reader.value().size() < value_offset && reader.step()) continue;
  return reader.offset();
}

}  // namespace

ScalarText read_quoted(std::string_view text, size_t begin) {
  QuotedReader reader(text, begin);
  while (reader.step()) continue;
  return {std::move(reader.value()), reader.offset() + 1};
}

ScalarText read_unquoted(std::string_view text, size_t begin, std::string masked_value) {
  const bool is_block = starts_block_scalar(text, begin);
  size_t end = is_block ? std::min(text.find_first_of(" \t\n#", begin), text.size()) : begin;
  size_t at = body_start(text, begin);
  for (char& c : masked_value) {
    if (is_space(c)) continue;
    at = skip_white_space(text, at);
    if (at == text.size()) break;
    c = text[at++];
    end = at;
  }
  return {std::move(masked_value), end};
}

Span span_in_scalar(const SourceFile& source, const Node& scalar, size_t begin, size_t end) {
  if (scalar.text.empty() || !scalar.is_scalar()) return scalar.span;
  end = std::min(end, scalar.text.size());
  begin = std::min(begin, end);
  const size_t start = scalar.span.begin;
  if (scalar.style == Style::SingleQuoted || scalar.style == Style::DoubleQuoted) {
    return source.span(offset_in_quoted(source.text, start, begin),
                       offset_in_quoted(source.text, start, end));
  }
  const size_t before = offset_after_unquoted(source.text, start, scalar.text.substr(0, begin));
  const size_t first = std::min<size_t>(skip_white_space(source.text, before), scalar.span.end);
  const size_t last = offset_after_unquoted(source.text, start, scalar.text.substr(0, end));
  return source.span(first, std::clamp<size_t>(last, first, scalar.span.end));
}

}  // namespace pipelint::yaml
