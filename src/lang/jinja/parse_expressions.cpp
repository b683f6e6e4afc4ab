#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cstdlib>

#include "base/text.h"
#include "lang/jinja/library.h"
#include "lang/jinja/parser.h"

namespace pipelint::jinja {
namespace {

// Comparisons, then the levels of arithmetic from the loosest. `~` lies between Sum and Product.
enum Level : uint8_t { kComparison, kSum, kProduct, kPower };

struct Spelling {
  std::string_view sign;
  Operator op;
  Level level;
};

constexpr std::array<Spelling, 14> kOperators{{
    {"==", Operator::Equal, kComparison},
    {"!=", Operator::NotEqual, kComparison},
    {"<", Operator::Less, kComparison},
    {"<=", Operator::LessOrEqual, kComparison},
    {">", Operator::Greater, kComparison},
    {">=", Operator::GreaterOrEqual, kComparison},
    {"in", Operator::In, kComparison},
    {"+", Operator::Add, kSum},
    {"-", Operator::Subtract, kSum},
    {"*", Operator::Multiply, kProduct},
    {"/", Operator::Divide, kProduct},
    {"//", Operator::FloorDivide, kProduct},
    {"%", Operator::Modulo, kProduct},
    {"**", Operator::Power, kPower},
}};

std::optional<Operator> operator_at(const Token& token, size_t level) {
  if (token.text.size() > 2 || (token.kind != TokenKind::Sign && token.kind != TokenKind::Name)) return {};
  for (const Spelling& spelling : kOperators) {
    if (spelling.level == level && spelling.sign == token.text) return spelling.op;
  }
  return std::nullopt;
}

}  // namespace

const Node* Parser::tuple(bool allows_conditional, bool in_brackets) {
  const Span start = span_of(peek());
  Nodes items;
  while (!at(TokenKind::PrintClose) && !at(TokenKind::TagClose) && !at(")")) {
    const Node* item = allows_conditional ? expression() : logical(NodeKind::Or);
    if (items.empty() && !at(",")) return item;
    items.push_back(item);
    if (!accept(",")) break;
  }
  if (items.empty() && !in_brackets) fail_expecting("an expression");
  return make(NodeKind::Tuple, start, items);
}

const Node* Parser::expression() {
  const Nesting nesting(*this);
  const bool had_error = tree_.compile_error.has_value();
  const Node* value = logical(NodeKind::Or);
  while (accept("if")) {
    const Node* condition = logical(NodeKind::Or);
    const Node* other = accept("else") ? expression() : nullptr;
    value = make(NodeKind::Conditional, value->span, {condition, value, other});
    if (!had_error) tree_.compile_error.reset();
  }
  return value;
}

const Node* Parser::logical(NodeKind kind) {
  const auto operand = [&] { return kind == NodeKind::Or ? logical(NodeKind::And) : negation(); };
  const Node* left = operand();
  while (accept(kind == NodeKind::Or ? "or" : "and")) left = make(kind, left->span, {left, operand()});
  return left;
}

const Node* Parser::negation() {
  if (!at("not")) return comparison();
  const Nesting nesting(*this);
  const Span start = span_of(take());
  return make(NodeKind::Not, start, {negation()});
}

const Node* Parser::comparison() {
  const Node* first = arithmetic(kSum);
  Nodes parts;
  while (true) {
    const bool negated = at("not") && at("in", 1);
    const std::optional<Operator> op = negated ? Operator::NotIn : operator_at(peek(), kComparison);
    if (!op) break;
    if (negated) take();
    const Span start = span_of(take());
    Node* operand = make(NodeKind::Operand, start, {arithmetic(kSum)});
    operand->op = *op;
    parts.push_back(operand);
  }
  if (parts.empty()) return first;
  parts.insert(parts.begin(), first);
  return make(NodeKind::Compare, first->span, parts);
}

const Node* Parser::arithmetic(size_t level) {
  const auto operand = [&] {
    if (level == kSum) return concatenation();
    return level == kProduct ? arithmetic(kPower) : unary();
  };
  const Node* left = operand();
  while (const std::optional<Operator> op = operator_at(peek(), level)) {
    take();
    Node* node = make(NodeKind::Binary, left->span, {left, operand()});
    node->op = *op;
    left = node;
  }
  return left;
}

const Node* Parser::concatenation() {
  const Node* first = arithmetic(kProduct);
  if (!at("~")) return first;
  Nodes parts{first};
  while (accept("~")) parts.push_back(arithmetic(kProduct));
  return make(NodeKind::Concat, first->span, parts);
}

const Node* Parser::unary(bool allows_filters) {
  const Node* value = nullptr;
  if (const std::optional<Operator> sign = operator_at(peek(), kSum)) {
    const Nesting nesting(*this);
    Node* zero = make(NodeKind::Constant, span_of(take()));
    zero->constant = Value::of(int64_t{0});
    Node* node = make(NodeKind::Binary, zero->span, {zero, unary(false)});
    node->op = *sign;
    value = node;
  } else {
    value = primary();
  }
  value = postfix(value);
  return allows_filters ? filters(value) : value;
}

const Node* Parser::primary() {
  if (at(TokenKind::String)) return strings();
  if (at(TokenKind::Integer) || at(TokenKind::Float)) return number();
  if (at("[")) return collection(NodeKind::List, "]");
  if (at("{") && at("{", 1)) fail_expecting("an expression");
  if (at("{")) return collection(NodeKind::Dict, "}");
  if (accept("(")) {
    const Node* value = tuple(true, true);
    expect(")");
    return value;
  }
  if (!at(TokenKind::Name)) fail_expecting("an expression");
  const std::string_view word = peek().text;
  if (!is_one_of(word, {"true", "True", "false", "False", "none", "None"})) {
    reads_extras_ = reads_extras_ || word == "varargs" || word == "kwargs";
    return name();
  }
  Node* node = make(NodeKind::Constant, span_of(take()));
  node->constant = to_lower(word[0]) == 'n' ? Value::none() : Value::of(to_lower(word[0]) == 't');
  return node;
}

const Node* Parser::number() {
  const Token& token = take();
  const std::string digits = to_lower(replace_all(token.text, "_", ""));
  Node* node = make(NodeKind::Constant, span_of(token));
  if (token.kind == TokenKind::Float) {
    node->constant = Value::of(std::strtod(digits.c_str(), nullptr));
    return node;
  }
  const size_t prefix = digits.size() > 1 ? std::string_view("box").find(digits[1]) : std::string_view::npos;
  const int base = prefix == std::string_view::npos ? 10 : std::array{2, 8, 16}[prefix];
  int64_t value = 0;
  if (std::from_chars(digits.data() + (base == 10 ? 0 : 2), digits.data() + digits.size(), value, base).ec ==
      std::errc()) {
    node->constant = Value::of(value);
  } else {
    const Text* shown = base == 10 ? tree_.arena.make<Text>(tree_.arena.copy_text(digits)) : nullptr;
    node->constant =
        Value::of(tree_.arena.make<UnknownInfo>("the number is too large", node->span, shown, true));
  }
  return node;
}

const Node* Parser::strings() {
  const Span start = span_of(peek());
  if (const std::string_view token = peek().text;
      peek(1).kind != TokenKind::String && !contains(token, "\\")) {
    take();
    return make_text(NodeKind::Constant, start, token.substr(1, token.size() - 2), start.begin + 1);
  }
  const bool is_joined = peek(1).kind == TokenKind::String;
  std::string bytes;
  while (at(TokenKind::String)) {
    const Token& token = take();
    const std::optional<std::string> part = decode_string(token.text);
    if (!part) fail(span_of(token), "this string has an incomplete `\\x`, `\\u` or `\\U` escape");
    bytes += *part;
  }
  Node* node =
      make_text(NodeKind::Constant, start, tree_.arena.copy_text(without_reserved(bytes)), Mark::kComputed);
  node->is_joined = is_joined;
  return node;
}

const Node* Parser::collection(NodeKind kind, std::string_view close) {
  const Span start = span_of(take());
  Nodes items;
  while (!accept(close)) {
    if (!items.empty() && !accept(",")) fail_expecting(fmt::format("`,` or `{}`", close));
    if (accept(close)) break;
    items.push_back(expression());
    if (kind != NodeKind::Dict) continue;
    expect(":");
    items.push_back(expression());
  }
  return make(kind, start, items);
}

const Node* Parser::postfix(const Node* owner) {
  while (at(TokenKind::Sign)) {
    if (at("(")) {
      owner = call(owner);
    } else if (accept("[")) {
      owner = subscript(owner);
    } else if (!accept(".")) {
      break;
    } else if (at(TokenKind::Integer)) {
      owner = make(NodeKind::Item, owner->span, {owner, number()});
    } else {
      owner = make_named(NodeKind::Attribute, owner->span, expect(TokenKind::Name, "a name").text, {owner});
    }
  }
  return owner;
}

const Node* Parser::subscript(const Node* owner) {
  const auto bound = [&] { return at(":") || at("]") || at(",") ? nullptr : expression(); };
  Nodes keys;
  Nodes slice;
  while (!accept("]")) {
    if (!keys.empty()) expect(",");
    const Node* first = at(":") ? nullptr : expression();
    if (accept(":")) slice = {owner, first, bound(), accept(":") ? bound() : nullptr};
    keys.push_back(first != nullptr ? first : owner);
  }
  if (keys.size() == 1 && !slice.empty()) return make(NodeKind::Slice, owner->span, slice);
  return make(NodeKind::Item, owner->span,
              {owner, keys.size() == 1 ? keys[0] : make(NodeKind::Tuple, owner->span, keys)});
}

const Node* Parser::filters(const Node* value) {
  while (true) {
    if (accept("|")) {
      value = filter(value);
    } else if (accept("is")) {
      value = test(value);
    } else if (at("(")) {
      value = call(value);
    } else {
      return value;
    }
  }
}

std::string_view Parser::filter_name(NodeKind kind) {
  const bool is_test = kind == NodeKind::Test;
  const Token& first = expect(TokenKind::Name, is_test ? "the name of a test" : "the name of a filter");
  std::string_view name = first.text;
  while (accept(".")) {
    const Token& last = expect(TokenKind::Name, "a name");
    const size_t begin = span_of(first).begin - offset_;
    name = text_.substr(begin, span_of(last).end - offset_ - begin);
  }
  const bool exists = is_test ? has_test(name) || has_item(extensions_.tests, name)
                              : has_filter(name) || has_item(extensions_.filters, name);
  if (!exists && !tree_.compile_error) {
    const auto hint = did_you_mean(name, is_test ? test_names() : filter_names());
    tree_.compile_error = {span_from(span_of(first)),
                           fmt::format("there is no {} named `{}`{}", is_test ? "test" : "filter", name,
                                       hint ? "; " + *hint : "")};
  }
  return name;
}

const Node* Parser::filter(const Node* value) {
  const std::string_view name = filter_name(NodeKind::Filter);
  Nodes parts{value};
  if (at("(")) arguments(parts);
  return make_named(NodeKind::Filter, value->span, name, parts);
}

const Node* Parser::test(const Node* value) {
  const bool negated = accept("not");
  const std::string_view name = filter_name(NodeKind::Test);
  Nodes parts{value};
  const bool has_bare_argument = at(TokenKind::String) || at(TokenKind::Integer) || at(TokenKind::Float) ||
                                 at("[") || at("{") ||
                                 (at(TokenKind::Name) && !at("else") && !at("or") && !at("and"));
  if (at("(")) {
    arguments(parts);
  } else if (has_bare_argument) {
    if (at("is")) fail(span_of(peek()), "tests cannot be chained with `is`");
    parts.push_back(postfix(primary()));
  }
  const Node* node = make_named(NodeKind::Test, value->span, name, parts);
  return negated ? make(NodeKind::Not, value->span, {node}) : node;
}

const Node* Parser::call(const Node* callee) {
  Nodes parts{callee};
  arguments(parts);
  return make(NodeKind::Call, callee->span, parts);
}

void Parser::arguments(Nodes& into) {
  expect("(");
  bool named = false;
  for (bool first = true; !accept(")"); first = false) {
    if (!first && !accept(",")) fail_expecting("`,` or `)`");
    if (accept(")")) break;
    const Span start = span_of(peek());
    if (at("*") || at("**")) {
      const NodeKind kind = take().text == "*" ? NodeKind::Spread : NodeKind::SpreadByName;
      into.push_back(make(kind, start, {expression()}));
    } else if (at(TokenKind::Name) && at("=", 1)) {
      const std::string_view key = take().text;
      take();
      Node* keyword = make_named(NodeKind::Keyword, start, key, {expression()});
      keyword->span = start;
      into.push_back(keyword);
    } else if (named) {
      fail(expression()->span, "an argument without a name cannot follow a named one");
    } else {
      into.push_back(expression());
      continue;
    }
    named = true;
  }
}

}  // namespace pipelint::jinja
