#include "lang/python/syntax/scanner.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/text.h"
#include "base/utf8.h"

namespace pipelint::python::syntax {
namespace {

// CPython's own limits.
constexpr size_t kMaxBrackets = 200;
constexpr size_t kMaxIndents = 100;

bool is_name_byte(char c) { return is_word_char(c) || static_cast<unsigned char>(c) >= 0x80; }

bool opens_block(std::string_view word) {
  return is_one_of(word, {"if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def",
                          "class", "async"});
}

std::string_view word_at(std::string_view text, size_t begin) {
  size_t end = begin;
  while (end < text.size() && is_name_byte(text[end])) ++end;
  return text.substr(begin, end - begin);
}

// What word processors and web pages put in place of spaces, quotes and dashes.
bool is_typographic(char32_t code) {
  return code == 0xa0 || (code >= 0x2000 && code <= 0x200b) || (code >= 0x2010 && code <= 0x202f) ||
         code == 0x2060 || code == 0xfeff;
}

}  // namespace

bool is_keyword(std::string_view word) {
  if (word.size() < 2 || word.size() > 8) return false;
  switch (word[0]) {
    case 'a': return is_one_of(word, {"and", "as", "assert", "async", "await"});
    case 'b': return word == "break";
    case 'c': return word == "class" || word == "continue";
    case 'd': return word == "def" || word == "del";
    case 'e': return is_one_of(word, {"elif", "else", "except"});
    case 'f': return is_one_of(word, {"finally", "for", "from"});
    case 'g': return word == "global";
    case 'i': return is_one_of(word, {"if", "import", "in", "is"});
    case 'l': return word == "lambda";
    case 'n': return word == "nonlocal" || word == "not";
    case 'o': return word == "or";
    case 'p': return word == "pass";
    case 'r': return word == "raise" || word == "return";
    case 't': return word == "try";
    case 'w': return word == "while" || word == "with";
    default: return word == "yield";
  }
}

Scan Scanner::run() {
  while (at_ < text_.size()) {
    const Indent indent = read_indent();
    skip_space();
    if (peek() != '\n' && at_ < text_.size()) {
      check_indent(indent);
      logical_line();
      sound_end_ = at_;
    }
    ++at_;
  }
  if (missing_block_) throw Refusal(*missing_block_);
  return std::move(scan_);
}

void Scanner::blank(size_t begin, size_t end) { scan_.plain.replace(begin, end - begin, end - begin, ' '); }

// Also skips comments, continuations and, inside brackets, line ends.
void Scanner::skip_space() {
  const size_t begin = at_;
  while (true) {
    const char c = peek();
    if (c == ' ' || c == '\t' || c == '\f' || (c == '\n' && !brackets_.empty())) {
      ++at_;
    } else if (c == '#') {
      at_ = std::min(text_.find('\n', at_), text_.size());
    } else if (c == '\\' && peek(1) == '\n') {
      at_ += 2;
    } else {
      break;
    }
  }
  if (at_ > begin) blank(begin, at_);
}

void Scanner::suspect(size_t begin, size_t end, std::string message) {
  if (!suspicion_) suspicion_ = Refusal{begin, end, std::move(message)};
}

Scanner::Indent Scanner::read_indent() {
  Indent indent;
  for (; peek() == ' ' || peek() == '\t' || peek() == '\f'; ++at_) {
    if (peek() == '\f') {
      indent = {};
      continue;
    }
    indent.wide = peek() == '\t' ? (indent.wide / 8 + 1) * 8 : indent.wide + 1;
    ++indent.narrow;
    scan_.plain[at_] = ' ';  // the grammar counts every tab as eight columns
  }
  return indent;
}

void Scanner::check_indent(Indent indent) {
  const size_t end = at_ + std::max<size_t>(word_at(text_, at_).size(), 1);
  const auto refuse = [&](const char* message) { return Refusal{at_, end, message}; };
  const char* const mixed = "the indentation mixes tabs and spaces inconsistently";
  // A backslash in the indentation has rules of its own, which differ between versions.
  const size_t line = at_ == 0 ? 0 : text_.rfind('\n', at_ - 1) + 1;
  if (line >= 2 && text_[line - 2] == '\\' && line - 2 >= token_end_ && scan_.plain[line - 1] != '\n') {
    throw Refusal{at_, end, "a line starts with a backslash", false};
  }

  if (indent.wide > indents_.back().wide) {
    if (indent.narrow <= indents_.back().narrow) throw refuse(mixed);
    if (!missing_block_) throw refuse("unexpected indent");
    if (indents_.size() >= kMaxIndents) throw refuse("too many levels of indentation");
    indents_.push_back(indent);
    missing_block_.reset();
    return;
  }
  while (indent.wide < indents_.back().wide) indents_.pop_back();
  if (indent.wide != indents_.back().wide) throw refuse("this line's indentation matches no outer block");
  if (indent.narrow != indents_.back().narrow) throw refuse(mixed);
  if (missing_block_) throw Refusal{at_, end, missing_block_->message};
}

void Scanner::logical_line() {
  const size_t begin = at_;
  previous_ = Previous::LineStart;
  bool has_colon = false;
  while (peek() != '\n' && at_ < text_.size()) {
    has_colon = has_colon || (peek() == ':' && peek(1) != '=' && brackets_.empty());
    token();
    skip_space();
  }
  if (!brackets_.empty()) {
    const size_t open = brackets_.back();
    throw Refusal{open, open + 1, fmt::format("`{}` is never closed", text_[open])};
  }
  if (suspicion_) throw Refusal(*suspicion_);
  check_line_end(begin, has_colon);
}

void Scanner::check_line_end(size_t line_begin, bool has_colon) {
  const std::string_view first = word_at(text_, line_begin);
  const std::string_view last = last_token();
  if (opens_block(first) && !has_colon) {
    throw Refusal{token_begin_, token_end_, fmt::format("expected `:` at the end of this `{}` line", first)};
  }
  if (last == ":") {
    if (!opens_block(first) && first != "match" && first != "case") {
      throw Refusal{token_begin_, token_end_, "unexpected `:` at the end of the line"};
    }
    missing_block_ =
        Refusal{token_begin_, token_end_, fmt::format("expected an indented block after `{}`", first)};
    return;
  }
  if (first == "match") scan_.plain[line_begin] = '_';

  const bool may_end = is_one_of(last, {",", ";", "pass", "break", "continue", "return", "raise", "yield"}) ||
                       (last == "*" && first == "from");
  const bool is_dangling = previous_ == Previous::Operator || previous_ == Previous::Keyword;
  if ((is_dangling && !may_end && last != "*") || (last == "," && is_one_of(first, {"import", "from"}))) {
    throw Refusal{token_begin_, token_end_,
                  fmt::format("the line ends after `{}`; to go on in the next, use parentheses", last)};
  }
}

void Scanner::token() {
  const char c = peek();
  if (quote_ahead()) {
    string_run();
  } else if (is_digit(c) || (c == '.' && is_digit(peek(1)))) {
    number();
  } else if (is_name_byte(c)) {
    word();
  } else if (contains("()[]{}", {&c, 1})) {
    bracket();
  } else {
    punctuation();
  }
}

void Scanner::note_token(size_t begin, Previous kind) {
  if (kind == Previous::Operand && previous_ == Previous::Operand &&
      !contains(")]}", text_.substr(begin, 1))) {
    if (last_token() == "print" || last_token() == "exec") {
      suspect(token_begin_, token_end_, fmt::format("`{}` needs parentheses in Python 3", last_token()));
    } else if (brackets_.empty()) {
      suspect(begin, at_, "expected an operator or the end of the line before this");
    } else {
      suspect(token_begin_, token_end_, "expected a comma after this");
    }
  }
  names_definition_ = kind == Previous::Operand && previous_ != Previous::Operand &&
                      previous_ != Previous::LineStart && is_one_of(last_token(), {"def", "class", "type"});
  previous_ = kind;
  token_begin_ = begin;
  token_end_ = at_;
}

void Scanner::word() {
  const size_t begin = at_;
  const std::string_view name = word_at(text_, begin);
  for (size_t next = 0; next < name.size();) {
    const size_t here = next;
    const char32_t code = next_code_point(name, next);
    if (!is_typographic(code)) continue;
    throw Refusal{begin + here, begin + next,
                  fmt::format("invalid character U+{:04X}", static_cast<uint32_t>(code))};
  }
  at_ += name.size();
  if (is_keyword(name)) return note_token(begin, Previous::Keyword);
  if (acts_as_keyword(name)) return note_token(begin, Previous::SoftKeyword);
  if (is_one_of(name, {"print", "exec", "type", "match"})) scan_.plain[begin] = '_';
  note_token(begin, Previous::Operand);
}

// Whether a `match` really is one is settled at the line's end.
bool Scanner::acts_as_keyword(std::string_view word) const {
  if (word == "match" || word == "case") return previous_ == Previous::LineStart;
  if (word != "type" || !brackets_.empty()) return false;
  if (previous_ != Previous::LineStart && last_token() != ";" && last_token() != ":") return false;
  const std::string_view next = word_at(text_, std::min(text_.find_first_not_of(" \t", at_), text_.size()));
  return !next.empty() && !is_keyword(next);
}

void Scanner::number() {
  const size_t begin = at_;
  const auto digits = [&](std::string_view allowed) {
    const auto is_allowed = [&](char c) { return allowed.find(c) != std::string_view::npos; };
    while (is_allowed(peek()) || (peek() == '_' && is_allowed(peek(1)))) ++at_;
  };
  constexpr std::string_view kDecimal = "0123456789";
  const char base = peek() == '0' ? to_lower(peek(1)) : '\0';
  if (base == 'x' || base == 'o' || base == 'b') {
    at_ += 2;
    digits(base == 'x' ? "0123456789abcdefABCDEF" : kDecimal.substr(0, base == 'o' ? 8 : 2));
  } else {
    digits(kDecimal);
    const size_t whole_end = at_;
    if (peek() == '.') {
      ++at_;
      digits(kDecimal);
    }
    const size_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
    if (to_lower(peek()) == 'e' && is_digit(peek(1 + sign))) {
      at_ += 1 + sign;
      digits(kDecimal);
    }
    if (to_lower(peek()) == 'j') ++at_;
    if (at_ == whole_end && text_[begin] == '0' && text_.find_first_not_of("0_", begin) < at_) {
      throw Refusal{begin, at_, "a decimal number cannot start with 0"};
    }
  }
  const std::string_view rest = word_at(text_, at_);
  if (!rest.empty() && !is_keyword(rest)) {
    const bool glued = rest.starts_with("if") || rest.starts_with("else") || rest.starts_with("or");
    throw Refusal{begin, at_ + rest.size(), "invalid number", !glued};
  }
  note_token(begin, Previous::Operand);
}

void Scanner::bracket() {
  const size_t begin = at_++;
  const char c = text_[begin];
  const size_t closing = std::string_view(")]}").find(c);
  if (closing == std::string_view::npos) {
    if (brackets_.size() >= kMaxBrackets) throw Refusal{begin, at_, "too many nested brackets"};
    if (c == '[' && names_definition_ && brackets_.empty()) type_parameters_ = begin;
    brackets_.push_back(begin);
    return note_token(begin, Previous::Operator);
  }
  if (brackets_.empty()) throw Refusal{begin, at_, fmt::format("`{}` closes no bracket", c)};
  const char open = text_[brackets_.back()];
  if (open != "([{"[closing]) {
    throw Refusal{begin, at_, fmt::format("`{}` does not match the open `{}`", c, open)};
  }
  brackets_.pop_back();
  if (brackets_.empty() && type_parameters_) {
    blank(*type_parameters_, at_);
    type_parameters_.reset();
  }
  note_token(begin, Previous::Operand);
}

void Scanner::punctuation() {
  const size_t begin = at_++;
  const char c = text_[begin];
  if (c == '\\') throw Refusal{begin, at_, "a `\\` outside a string must be the last character of its line"};
  if (c == '.' && peek() == '.' && peek(1) == '.') {
    // Both an operand and the dots of a relative import.
    at_ += 2;
    return note_token(begin, Previous::SoftKeyword);
  }
  if (!contains("+-*/%@&|^~<>=!:;,.", {&c, 1}) || (c == '!' && peek() != '=')) {
    throw Refusal{begin, at_, c > ' ' ? fmt::format("unexpected `{}`", c) : "invalid control character"};
  }
  if (c == '<' && peek() == '>') throw Refusal{begin, at_ + 1, "`<>` is written `!=` in Python 3"};
  if (peek() == c && contains("*/<>", {&c, 1})) ++at_;
  if (peek() == '=' && !contains("~;,.", {&c, 1})) ++at_;

  // In a bare tuple or a subscript the grammar takes a `*` only before a name.
  const bool is_prefix =
      previous_ == Previous::Operator || (previous_ == Previous::Keyword && last_token() != "except");
  const bool is_star = c == '*' && at_ == begin + 1 && is_prefix;
  note_token(begin, Previous::Operator);
  if (!is_star) return;
  skip_space();
  if (quote_ahead() || peek() == '(' || peek() == '[' || peek() == '{') {
    blank(begin, begin + 1);
    scan_.stars[at_] = begin;
  }
}

}  // namespace pipelint::python::syntax
