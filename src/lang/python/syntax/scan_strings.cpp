#include <charconv>

#include "base/text.h"
#include "base/utf8.h"
#include "lang/python/syntax/scanner.h"

namespace pipelint::python::syntax {
namespace {

// CPython's own limit on f-strings inside one another is 150, and brackets count here too.
constexpr size_t kMaxFieldDepth = 350;

std::string& open_text(std::vector<StringPiece>& pieces, size_t at) {
  if (pieces.empty() || pieces.back().is_field) pieces.push_back({at, at});
  return pieces.back().text;
}

bool has_field(const std::vector<StringPiece>& pieces) {
  return std::any_of(pieces.begin(), pieces.end(), [](const StringPiece& piece) { return piece.is_field; });
}

}  // namespace

std::optional<Scanner::Quote> Scanner::quote_ahead() const {
  size_t length = 0;
  while (length < 2 && is_letter(peek(length))) ++length;
  const char mark = peek(length);
  if (mark != '"' && mark != '\'') return std::nullopt;
  const std::string prefix = to_lower(text_.substr(at_, length));
  if (!is_one_of(prefix, {"", "r", "u", "b", "f", "t", "br", "rb", "fr", "rf", "tr", "rt"}))
    return std::nullopt;
  const bool triple = peek(length + 1) == mark && peek(length + 2) == mark;
  const bool is_template = contains(prefix, "t");
  return Quote{at_,
               text_.substr(at_ + length, triple ? 3 : 1),
               contains(prefix, "r"),
               contains(prefix, "b"),
               is_template || contains(prefix, "f"),
               is_template};
}

void Scanner::string_run() {
  const size_t begin = at_;
  const Previous before = previous_;
  const size_t before_begin = token_begin_;
  const size_t before_end = token_end_;
  const bool bytes = quote_ahead()->bytes;
  StringRun run{bytes ? NodeKind::Bytes : NodeKind::String};
  size_t end = at_;
  while (const std::optional<Quote> quote = quote_ahead()) {
    at_ = text_.find(quote->mark, at_) + quote->mark.size();
    if (quote->bytes != bytes) throw Refusal{quote->begin, at_, "bytes and text literals cannot be joined"};
    if (quote->is_template) run.kind = NodeKind::Opaque;
    blank(quote->begin, at_);
    string_text(*quote, run, run.pieces, false);
    blank(at_, at_ + quote->mark.size());
    end = at_ += quote->mark.size();
    skip_space();
  }

  const bool has_fields = has_field(run.pieces);
  if (has_fields && run.kind == NodeKind::String) run.kind = NodeKind::FString;
  scan_.plain[begin] = has_fields ? '{' : '"';
  scan_.plain[end - 1] = has_fields ? '}' : '"';
  scan_.strings[begin] = std::move(run);

  at_ = end;
  previous_ = before;
  token_begin_ = before_begin;
  token_end_ = before_end;
  note_token(begin, Previous::Operand);
}

// Stops at the closing quote or, in a field's format, at the closing brace.
void Scanner::string_text(const Quote& quote, StringRun& run, std::vector<StringPiece>& pieces,
                          bool in_format) {
  size_t begin = at_;
  while (peek() != quote.mark[0] || !text_.substr(at_).starts_with(quote.mark)) {
    const char c = peek();
    if (at_ >= text_.size() || (c == '\n' && quote.mark.size() == 1 && !in_format)) {
      throw Refusal{quote.begin, text_.find(quote.mark, quote.begin) + quote.mark.size(),
                    "this string is never closed"};
    }
    const bool is_brace = quote.formatted && (c == '{' || c == '}');
    if (is_brace && c == '}' && in_format) break;
    if (is_brace && (peek(1) != c || in_format)) {
      if (c == '}') throw Refusal{at_, at_ + 1, "a single `}` in an f-string must be written `}}`"};
      blank(begin, at_);
      field(quote, run, pieces);
      begin = at_;
      continue;
    }
    if (quote.bytes && static_cast<unsigned char>(c) >= 0x80) {
      throw Refusal{quote.begin, at_, "a bytes literal can hold only ASCII characters"};
    }
    std::string& decoded = open_text(pieces, at_);
    if (c == '\\') {
      escape(quote, run, decoded);
    } else {
      decoded += c;
      at_ += is_brace ? 2 : 1;
      const size_t plain_begin = at_;
      while (peek() == ' ' || is_word_char(peek())) ++at_;
      decoded += text_.substr(plain_begin, at_ - plain_begin);
    }
    pieces.back().end = at_;
  }
  blank(begin, std::min(at_, text_.size()));
}

void Scanner::field(const Quote& quote, StringRun& run, std::vector<StringPiece>& pieces) {
  const size_t brace = at_++;
  blank(brace, at_);
  if (brackets_.size() >= kMaxFieldDepth) throw Refusal{brace, at_, "too many nested f-strings"};
  brackets_.push_back(brace);
  field_expression(brace);
  StringPiece piece{brace + 1, at_, "", true};
  const bool needs_comma = last_token() != ",";

  const bool echoes = peek() == '=';
  if (echoes) {
    ++at_;
    skip_space();
    open_text(pieces, brace) += text_.substr(piece.begin, at_ - piece.begin);
  }
  if (peek() == '!') {
    piece.text = peek(1);
    if (!is_one_of(piece.text, {"r", "s", "a"})) throw Refusal{at_, at_ + 1, "expected `!r`, `!s` or `!a`"};
    at_ += 2;
    skip_space();
  }
  if (echoes && piece.text.empty() && peek() != ':') piece.text = "r";
  blank(piece.end, at_);
  if (peek() == ':') {
    blank(at_, at_ + 1);
    ++at_;
    string_text(quote, run, piece.format, true);
  }
  if (peek() != '}') throw Refusal{brace, brace + 1, "this `{` in an f-string is never closed"};
  blank(at_, at_ + 1);
  ++at_;
  brackets_.pop_back();
  if (needs_comma) scan_.plain[piece.end] = ',';
  pieces.push_back(std::move(piece));
}

void Scanner::field_expression(size_t brace) {
  const size_t depth = brackets_.size();
  previous_ = Previous::Operator;
  token_begin_ = brace;
  token_end_ = brace + 1;
  for (skip_space(); at_ < text_.size(); skip_space()) {
    const char c = peek();
    const bool ends = c == '}' || c == ':' || ((c == '!' || c == '=') && peek(1) != '=');
    if (brackets_.size() == depth && ends) break;
    if (brackets_.size() == depth && (c == ')' || c == ']')) break;
    token();
  }
  if (token_begin_ == brace) throw Refusal{brace, brace + 1, "an f-string's `{}` needs an expression"};
}

void Scanner::escape(const Quote& quote, StringRun& run, std::string& decoded) {
  const char c = peek(1);
  if (c == '\0' || (quote.formatted && (c == '{' || c == '}'))) {
    decoded += text_[at_++];
    return;
  }
  const auto append = [&](char32_t code) {
    if (quote.bytes) {
      decoded += static_cast<char>(code);
    } else {
      append_utf8(decoded, code);
    }
  };
  const size_t simple = std::string_view("\\'\"abfnrtv").find(c);
  const bool is_octal = c >= '0' && c <= '7';
  const bool is_unicode = !quote.bytes && (c == 'u' || c == 'U' || c == 'N');
  if (quote.raw || (simple == std::string_view::npos && c != '\n' && c != 'x' && !is_octal && !is_unicode)) {
    decoded += text_.substr(at_, 2);
    at_ += 2;
  } else if (is_octal) {
    char32_t code = 0;
    const size_t last = ++at_ + 3;
    for (; at_ < last && peek() >= '0' && peek() <= '7'; ++at_)
      code = code * 8 + static_cast<char32_t>(peek() - '0');
    append(code);
  } else if (c == 'N') {
    const size_t close = text_.find_first_of("}\n", at_);
    if (peek(2) != '{' || close == std::string_view::npos || text_[close] != '}') {
      throw Refusal{at_, at_ + 2, "invalid `\\N` escape; for a backslash write `\\\\`, or use a raw string"};
    }
    run.kind = NodeKind::Opaque;
    at_ = close + 1;
  } else if (c == 'x' || is_unicode) {
    append(hex_escape(c == 'x' ? 2 : c == 'u' ? 4 : 8));
  } else {
    if (c != '\n') decoded += "\\'\"\a\b\f\n\r\t\v"[simple];
    at_ += 2;
  }
}

char32_t Scanner::hex_escape(size_t digits) {
  const std::string_view hex = text_.substr(at_ + 2, digits);
  uint32_t code = 0;
  const char* const end = std::from_chars(hex.data(), hex.data() + hex.size(), code, 16).ptr;
  if (end != hex.data() + digits || code > 0x10ffff) {
    throw Refusal{at_, at_ + 2,
                  "invalid `" + std::string(text_.substr(at_, 2)) +
                      "` escape; for a backslash write `\\\\`, or use a raw string"};
  }
  at_ += 2 + digits;
  return code;
}

}  // namespace pipelint::python::syntax
