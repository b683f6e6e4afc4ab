#include "lang/python/syntax/quick_expressions.h"

namespace pipelint::python::syntax {

class QuickExpressions::Level {
 public:
  explicit Level(QuickExpressions& reader) : depth_(reader.depth_) {
    constexpr size_t kDeepest = 100;
    if (++depth_ > kDeepest) throw Unusual();
  }
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;
  ~Level() { --depth_; }

 private:
  size_t& depth_;
};

bool QuickExpressions::starts_expression() const {
  if (kind() == Kind::Keyword) return is("not") || is("lambda") || is("await");
  if (kind() != Kind::Sign) return kind() < Kind::LineEnd;
  return is("(") || is("[") || is("{") || is("-") || is("+") || is("~") || is("*");
}

void QuickExpressions::expression() {
  const Level level(*this);
  if (is("lambda")) return lambda();
  const Start from = start();
  disjunction();
  if (!accept("if")) return;
  disjunction();
  expect("else");
  expression();
  finish(Rule::ConditionalExpression, from);
}

void QuickExpressions::named_expression() {
  const Start from = start();
  expression();
  if (!is(":=")) return;
  if (last().rule != Rule::Identifier) throw Unusual();
  advance();
  expression();
  finish(Rule::NamedExpression, from);
}

void QuickExpressions::starred(Rule rule, Reader read) {
  const Start from = start();
  const size_t end = from.offset + token().size();
  advance();
  if (start().offset != end || kind() == Kind::Constant) throw Unusual();
  (this->*read)();
  finish(rule, from);
}

void QuickExpressions::item() {
  is("*") ? starred(Rule::ListSplat, &QuickExpressions::primary) : expression();
}

void QuickExpressions::target() { is("*") ? starred(Rule::ListSplat, &QuickExpressions::name) : primary(); }

void QuickExpressions::list_of(Reader read) {
  const Start from = start();
  (this->*read)();
  if (!is(",")) return;
  while (accept(",") && starts_expression()) (this->*read)();
  finish(Rule::ExpressionList, from);
}

void QuickExpressions::value() { is("yield") ? yield() : list_of(&QuickExpressions::item); }

void QuickExpressions::yield() {
  const Start from = start();
  advance();
  if (accept("from")) {
    expression();
  } else if (starts_expression()) {
    list_of(&QuickExpressions::expression);
  }
  finish(Rule::Yield, from);
}

void QuickExpressions::lambda() {
  const Start from = start();
  advance();
  if (const Start header = start(); !is(":")) {
    parameters(":");
    finish(Rule::LambdaParameters, header);
  }
  expect(":");
  expression();
  finish(Rule::Lambda, from);
}

void QuickExpressions::parameters(std::string_view close) {
  while (!is(close)) {
    parameter(close == ")");
    if (!accept(",")) return;
  }
}

void QuickExpressions::parameter(bool may_have_type) {
  const Start from = start();
  if (accept("/")) return finish(Rule::PositionalSeparator, from);
  if (is("*") && is_followed_by(",")) {
    advance();
    return finish(Rule::KeywordSeparator, from);
  }
  const bool is_starred = is("*") || is("**");
  is_starred
      ? starred(is("*") ? Rule::ListSplatPattern : Rule::DictionarySplatPattern, &QuickExpressions::name)
      : name();
  const bool has_type = may_have_type && accept(":");
  if (has_type) annotation();
  if (!is_starred && accept("=")) {
    expression();
    return finish(has_type ? Rule::TypedDefaultParameter : Rule::DefaultParameter, from);
  }
  if (has_type) finish(Rule::TypedParameter, from);
}

void QuickExpressions::annotation() {
  const Start from = start();
  bitwise();
  finish(Rule::Type, from);
}

void QuickExpressions::disjunction() {
  const Start from = start();
  conjunction();
  while (accept("or")) {
    conjunction();
    finish(Rule::BooleanOperator, from);
  }
}

void QuickExpressions::conjunction() {
  const Start from = start();
  negation();
  while (accept("and")) {
    negation();
    finish(Rule::BooleanOperator, from);
  }
}

void QuickExpressions::negation() {
  const Start from = start();
  if (!accept("not")) return comparison();
  const Level level(*this);
  negation();
  finish(Rule::NotOperator, from);
}

bool QuickExpressions::accept_comparison() {
  if (kind() == Kind::Sign)
    return accept("==") || accept("!=") || accept("<") || accept(">") || accept("<=") || accept(">=");
  if (accept("is")) {
    accept("not");
    return true;
  }
  if (!accept("not")) return accept("in");
  expect("in");
  return true;
}

void QuickExpressions::comparison() {
  const Start from = start();
  bitwise();
  if (!accept_comparison()) return;
  do {
    bitwise();
  } while (accept_comparison());
  finish(Rule::ComparisonOperator, from);
}

// 0 for what is no operator of two operands, or is `**`.
int QuickExpressions::precedence() const {
  if (kind() != Kind::Sign || token().back() == '=') return 0;
  switch (token()[0]) {
    case '|': return 1;
    case '&': return 2;
    case '<':
    case '>': return token().size() == 2 ? 3 : 0;
    case '+':
    case '-': return token().size() == 1 ? 4 : 0;
    case '*': return token().size() == 1 ? 5 : 0;
    case '/':
    case '%':
    case '@': return 5;
    default: return 0;
  }
}

void QuickExpressions::operation(int weakest) {
  const Start from = start();
  factor();
  for (int strength = precedence(); strength >= weakest; strength = precedence()) {
    advance();
    operation(strength + 1);
    finish(Rule::BinaryOperator, from);
  }
}

void QuickExpressions::factor() {
  const Start from = start();
  if (accept("await")) {
    primary();
    return finish(Rule::Await, from);
  }
  const bool has_sign = kind() == Kind::Sign && (is("-") || is("+") || is("~"));
  if (!has_sign) primary();
  if (!has_sign && !is("**")) return;
  const Level level(*this);
  advance();
  factor();
  finish(has_sign ? Rule::UnaryOperator : Rule::BinaryOperator, from);
}

void QuickExpressions::primary() {
  const Start from = start();
  for (atom(); kind() == Kind::Sign;) {
    if (accept(".")) {
      name();
      finish(Rule::Attribute, from);
    } else if (is("(")) {
      argument_list();
      finish(Rule::Call, from);
    } else if (is("[")) {
      subscripts();
      finish(Rule::Subscript, from);
    } else {
      return;
    }
  }
}

void QuickExpressions::atom() {
  if (kind() == Kind::Name) return name();
  if (kind() == Kind::Constant) return constant();
  const Level level(*this);
  if (is("(")) return parenthesized();
  if (is("{")) return braced();
  const Start from = start();
  expect("[");
  if (!is("]")) item();
  display(from, Rule::List, "]");
}

void QuickExpressions::parenthesized() {
  const Start from = start();
  advance();
  if (accept(")")) return finish(Rule::Tuple, from);
  const bool yields = is("yield");
  const bool is_starred = is("*");
  yields ? yield() : is_starred ? item() : named_expression();
  if (!is_starred && accept(")")) return finish(Rule::ParenthesizedExpression, from);
  if (yields || is(")")) throw Unusual();
  display(from, Rule::Tuple, ")");
}

// What follows the first item of a list, a tuple or a set.
void QuickExpressions::display(Start from, Rule rule, std::string_view close) {
  if (is("for")) {
    clauses();
    rule = rule == Rule::List  ? Rule::ListComprehension
           : rule == Rule::Set ? Rule::SetComprehension
                               : Rule::GeneratorExpression;
  } else {
    while (accept(",") && !is(close)) item();
  }
  expect(close);
  finish(rule, from);
}

void QuickExpressions::braced() {
  const Start from = start();
  advance();
  for (bool is_first = true; !is("}"); is_first = false) {
    const Start entry = start();
    if (is("**")) {
      starred(Rule::DictionarySplat, &QuickExpressions::bitwise);
    } else {
      item();
      if (is_first && !is(":")) return display(from, Rule::Set, "}");
      expect(":");
      expression();
      finish(Rule::Pair, entry);
    }
    if (is_first && is("for") && last().rule == Rule::Pair) {
      clauses();
      expect("}");
      return finish(Rule::DictionaryComprehension, from);
    }
    if (!accept(",")) break;
  }
  expect("}");
  finish(Rule::Dictionary, from);
}

void QuickExpressions::clauses() {
  while (is("for") || is("if")) {
    const Start from = start();
    const bool is_loop = is("for");
    advance();
    if (is_loop) {
      list_of(&QuickExpressions::target);
      expect("in");
    }
    disjunction();
    finish(is_loop ? Rule::ForInClause : Rule::IfClause, from);
  }
}

void QuickExpressions::argument_list() {
  const Level level(*this);
  const Start from = start();
  advance();
  for (bool is_first = true; !is(")"); is_first = false) {
    const bool is_plain = !is("*") && !is("**");
    argument();
    if (is_first && is_plain && is("for") && last().rule != Rule::KeywordArgument)
      return display(from, Rule::Tuple, ")");
    if (!accept(",")) break;
  }
  expect(")");
  finish(Rule::ArgumentList, from);
}

void QuickExpressions::argument() {
  if (is("*")) return item();
  if (is("**")) return starred(Rule::DictionarySplat, &QuickExpressions::expression);
  if (kind() != Kind::Name || !is_followed_by("=")) return named_expression();
  const Start from = start();
  name();
  advance();
  expression();
  finish(Rule::KeywordArgument, from);
}

void QuickExpressions::subscripts() {
  advance();
  do {
    const Start from = start();
    if (!is(":")) expression();
    if (!is(":")) continue;
    for (size_t colons = 0; colons < 2 && accept(":"); ++colons) {
      if (starts_expression()) expression();
    }
    finish(Rule::Slice, from);
  } while (accept(",") && !is("]"));
  expect("]");
}

}  // namespace pipelint::python::syntax
