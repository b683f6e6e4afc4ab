#include "lang/python/syntax/quick_tokens.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "lang/python/syntax/scanner.h"

namespace pipelint::python::syntax {

bool QuickTokens::is_followed_by(std::string_view sign) const {
  size_t next = start().offset + token_.size();
  while (at(next) == ' ') ++next;
  return text_.substr(next).starts_with(sign) && at(next + sign.size()) != '=';
}

void QuickTokens::advance() {
  read_end_ = start().offset + static_cast<uint32_t>(token_.size());
  size_t next = read_end_;
  while (at(next) == ' ') ++next;
  read_token(next);
}

bool QuickTokens::accept(std::string_view text) {
  if (!is(text)) return false;
  advance();
  return true;
}

void QuickTokens::expect(std::string_view text) {
  if (!accept(text)) throw Unusual();
}

void QuickTokens::end_line() {
  if (kind_ < Kind::LineEnd) throw Unusual();
  start_line();
}

void QuickTokens::start_line() {
  size_t line = start().offset;
  size_t next = line;
  for (; at(next) == ' ' || at(next) == '\n'; ++next) {
    if (text_[next] == '\n') line = next + 1;
  }
  indent_ = next < text_.size() ? next - line : 0;
  read_token(next);
}

void QuickTokens::read_token(size_t begin) {
  const char c = at(begin);
  size_t end = begin;
  if (begin == text_.size() || c == '\n') {
    kind_ = c == '\n' ? Kind::LineEnd : Kind::FileEnd;
  } else if (c == '"') {
    end = text_.find('"', begin + 1) + 1;
    if (end == 0) throw Unusual();
    kind_ = Kind::Constant;
    constant_ = Rule::String;
  } else if (is_digit(c) || (c == '.' && is_digit(at(begin + 1)))) {
    end = read_number(begin);
  } else {
    end = is_word_char(c) ? read_word(begin) : read_sign(begin);
  }
  token_ = text_.substr(begin, end - begin);
}

size_t QuickTokens::read_word(size_t begin) {
  size_t end = begin;
  while (is_word_char(at(end))) ++end;
  const std::string_view word = text_.substr(begin, end - begin);
  constant_ = word == "None"    ? Rule::None
              : word == "True"  ? Rule::True
              : word == "False" ? Rule::False
                                : Rule::Other;
  kind_ = constant_ != Rule::Other ? Kind::Constant : is_keyword(word) ? Kind::Keyword : Kind::Name;
  return end;
}

// The scanner has checked the digits and the underscores between them.
size_t QuickTokens::read_number(size_t begin) {
  size_t end = begin;
  const auto digits = [&] {
    while (is_digit(at(end)) || (at(end) == '_' && end > begin && is_digit(text_[end - 1]))) ++end;
  };
  kind_ = Kind::Constant;
  constant_ = Rule::Integer;
  if (at(begin) == '0' && (at(begin + 1) == 'x' || at(begin + 1) == 'o')) {
    end = std::min(
        text_.find_first_not_of(at(begin + 1) == 'x' ? "0123456789abcdefABCDEF" : "01234567", begin + 2),
        text_.size());
    if (end == begin + 2) throw Unusual();
  } else {
    digits();
    const size_t whole_end = end;
    end += at(end) == '.' ? 1 : 0;
    digits();
    const size_t exponent = end + (at(end + 1) == '-' || at(end + 1) == '+' ? 2 : 1);
    if (to_lower(at(end)) == 'e' && is_digit(at(exponent))) end = exponent;
    digits();
    if (end > whole_end) constant_ = Rule::Float;
  }
  if (is_word_char(at(end)) || at(end) == '.') throw Unusual();
  return end;
}

size_t QuickTokens::read_sign(size_t begin) {
  const char c = text_[begin];
  kind_ = Kind::Sign;
  switch (c) {
    case '(':
    case ')':
    case '[':
    case ']':
    case '{':
    case '}':
    case ',':
    case '~': return begin + 1;
    case '.':
      if (at(begin + 1) != '.' || at(begin + 2) != '.') return begin + 1;
      kind_ = Kind::Constant;
      constant_ = Rule::Ellipsis;
      return begin + 3;
    default: break;
  }
  if (std::string_view("+-*/%@&|<>=!:").find(c) == std::string_view::npos) throw Unusual();
  if (c == '-' && at(begin + 1) == '>') return begin + 2;
  const bool is_doubled = at(begin + 1) == c && (c == '*' || c == '/' || c == '<' || c == '>');
  const size_t end = begin + (is_doubled ? 2 : 1);
  return at(end) == '=' ? end + 1 : end;
}

void QuickTokens::finish(Rule rule, Start from) {
  Built built{{rule, from.offset, std::max(read_end_, from.offset)}};
  children_.clear();
  for (size_t index = from.index; index < nodes_.size(); ++index) {
    children_.push_back(nodes_[index].node);
    built.height = std::max(built.height, nodes_[index].height + 1);
  }
  // tree-sitter's tree has a few levels more, and is the one that the limit is for.
  if (built.height > limits::kExpressionDepth / 4) throw Unusual();
  if (!children_.empty()) built.node.children = arena_.copy(children_);
  nodes_.resize(from.index);
  nodes_.push_back(built);
}

void QuickTokens::name() {
  if (kind_ != Kind::Name) throw Unusual();
  const uint32_t begin = start().offset;
  advance();
  nodes_.push_back({{Rule::Identifier, begin, read_end_}});
}

void QuickTokens::constant() {
  const Concrete node{constant_, start().offset};
  advance();
  nodes_.push_back({{node.rule, node.begin, read_end_}});
}

}  // namespace pipelint::python::syntax
