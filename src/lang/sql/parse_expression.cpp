#include "base/text.h"
#include "lang/sql/parser.h"
#include "lang/sql/words.h"

// Operators, loosest first.
namespace pipelint::sql {
namespace {

// In tokens. It keeps `array < a, array < b, ...` from being scanned to its end at every item.
constexpr size_t kLongestType = 2000;

bool is_comparison(Spelling symbol) {
  return symbol.is_in({"=", "<", ">", "<=", ">=", "<>", "!=", "==", "<=>", "^="});
}

bool starts_predicate(const Token& token) {
  if (token.kind == TokenKind::Symbol) return is_comparison(token.spelling);
  static const WordSet words("is isnull notnull between like ilike rlike regexp glob overlaps in similar");
  return token.kind == TokenKind::Word && words.contains(token.spelling);
}

// The precedences of the operators that compute values, loosest first.
enum Precedence : uint8_t { kOther, kBitXor, kBitAnd, kShift, kSum, kProduct, kPower };

}  // namespace

const Expr* Parser::parse_expression() {
  if (const Expr* lone = parse_lone_value()) return lone;
  const size_t start = at_;
  const Expr* first = parse_conjunction();
  return accept_connective("or") ? parse_chain(start, first, &Parser::parse_conjunction) : first;
}

const Expr* Parser::parse_conjunction() {
  const size_t start = at_;
  const Expr* first = parse_negation();
  return accept_connective("and") ? parse_chain(start, first, &Parser::parse_negation) : first;
}

// A hole between two conditions is most often one more of them.
bool Parser::accept_connective(Spelling word) {
  if (at(TokenKind::Hole) && at(word, 1)) skip();
  return accept(word);
}

// After the first AND or OR.
const Expr* Parser::parse_chain(size_t start, const Expr* first, const Expr* (Parser::*parse_operand)()) {
  const Token& word = tokens_.list[at_ - 1];
  ExprList operands{first};
  do {
    operands.push_back((this->*parse_operand)());
  } while (accept_connective(word.spelling));
  return make(ExprKind::Operator, start, word.text, operands);
}

const Expr* Parser::parse_negation() {
  const size_t start = at_;
  while (at("not")) skip();
  const size_t operand = at_;
  const Expr* value = parse_comparison();
  return operand == start ? value : apply_prefixes(start, operand, value);
}

// Each of the tokens from `start` to `operand` is an operator.
const Expr* Parser::apply_prefixes(size_t start, size_t operand, const Expr* value) {
  if (operand - start > kChainLength) return unknown(give_up(), start, {value});
  while (operand-- > start) value = wrap(ExprKind::Operator, operand, tokens_.list[operand].text, value);
  return value;
}

bool Parser::at_predicate() const {
  return starts_predicate(peek(at("not") && at(TokenKind::Word, 1) ? 1 : 0));
}

const Expr* Parser::parse_comparison() {
  const size_t start = at_;
  const Expr* value = parse_arithmetic();
  for (size_t count = 0; at_predicate(); ++count) {
    if (count == kChainLength) return unknown(give_up(), start, {value});
    ExprList operands{value};
    const bool negated = accept("not");
    const std::string_view name = parse_predicate(operands);
    if (name.empty()) {
      if (negated) --at_;
      break;
    }
    value = make(ExprKind::Operator, start, negated ? arena_.copy_text("not " + std::string(name)) : name,
                 operands);
  }
  return value;
}

// What follows the first operand of a comparison. Gives its name, or nothing if none is here.
std::string_view Parser::parse_predicate(ExprList& operands) {
  const std::string_view name = peek().text;
  if (accept("isnull") || accept_words({"is", "null"})) return "is null";
  if (accept("notnull") || accept_words({"is", "not", "null"})) return "is not null";
  if (accept("is")) return parse_is_test(operands);
  if (accept("between")) {
    const bool is_symmetric = accept("symmetric");
    operands.push_back(parse_arithmetic());
    if (accept("and")) {
      operands.push_back(parse_arithmetic());
    } else {
      refuse_token("`between` takes two bounds, with `and` between them");
    }
    return is_symmetric ? "between symmetric" : name;
  }
  const bool is_pattern =
      at_any({"like", "ilike", "rlike", "regexp", "glob", "overlaps"}) && !at_any({",", "from"}, 1);
  if (dialect_ == Dialect::Unknown && at("in") && at_name(1)) {  // may be ClickHouse's `x in some_table`
    const size_t start = ++at_;
    const Expr* table = parse_arithmetic();
    operands.push_back(wrap(ExprKind::Opaque, start, {}, table));
    return name;
  }
  if (at("in") && at("(", 1) && at(")", 2))
    refuse_in(dialects::kNoEmptyIn, at_ + 2, "the list after `in` is empty", "give it a value");
  if (is_pattern || at(TokenKind::Symbol) || at("in")) {
    skip();
  } else if (!accept_words({"similar", "to"})) {
    return {};
  }
  operands.push_back(parse_arithmetic());
  if (at("escape") && at(TokenKind::String, 1)) at_ += 2;
  return name == "similar" ? "similar to" : name;
}

std::string_view Parser::parse_is_test(ExprList& operands) {
  const bool negated = accept("not");
  if (accept_words({"distinct", "from"})) {
    operands.push_back(parse_arithmetic());
    return negated ? "is not distinct from" : "is distinct from";
  }
  if (accept("true")) return negated ? "is not true" : "is true";
  if (accept("false")) return negated ? "is not false" : "is false";
  if (accept("unknown")) return negated ? "is not unknown" : "is unknown";
  if (!at(TokenKind::Hole)) {
    // SQLite compares any two values so.
    dialect_ == Dialect::Unknown ? give_up()
                                 : refuse_token("`is` takes `null`, `true`, `false` or `distinct from`");
  }
  skip();
  return negated ? "is not" : "is";
}

bool Parser::at_arithmetic() const {
  if (!at(TokenKind::Symbol)) return at_any({"div", "mod"}) && (at(TokenKind::Number, 1) || at_name(1));
  return !at_any({",", ".", ":", "::", "=>", ":=", "|>", ")", "]", "}"}) && !is_comparison(peek().spelling);
}

// Of the operator at the cursor.
size_t Parser::precedence() const {
  if (at_any({"+", "-"})) return kSum;
  if (at_any({"*", "/", "%", "//", "div", "mod"})) return kProduct;
  if (at("||")) return in(dialects::kConcatIsProduct) ? kProduct : in(dialects::kConcatIsSum) ? kSum : kOther;
  if (!in(dialects::kRankedBitOperators)) return at_any({"^", "**"}) ? kPower : kOther;
  return at_any({"<<", ">>", ">>>"}) ? kShift : at("&") ? kBitAnd : at("^") ? kBitXor : kOther;
}

const Expr* Parser::parse_arithmetic(size_t loosest) {
  const size_t start = at_;
  const Expr* value = parse_signed();
  while (at_arithmetic() && precedence() >= loosest) value = parse_operation(start, value);
  return value;
}

// All that the operators of one precedence join. A sum may have any number of terms, so they are not nested.
const Expr* Parser::parse_operation(size_t start, const Expr* first) {
  const size_t own = precedence();
  ExprList operands{first};
  std::vector<Name> operators;
  while (at_arithmetic() && precedence() == own) {
    operators.push_back({peek().text, peek().range});
    skip();
    operands.push_back(parse_arithmetic(own + 1));
  }
  Expr* operation = make(ExprKind::Operator, start, operators[0].text, operands);
  if (std::ranges::all_of(operators, [&](const Name& name) { return name.text == operation->text; }))
    return operation;
  const bool joins_text = std::ranges::find(operators, "||", &Name::text) != operators.end();
  operation->text = joins_text ? "mixed" : own == kSum ? "+" : own == kProduct ? "*" : "mixed";
  operation->path = arena_.copy(operators);
  return operation;
}

const Expr* Parser::parse_signed() {
  const size_t start = at_;
  const Level level(*this);
  if (level.too_deep()) {
    const Cause cause = give_up();
    skip();
    return unknown(cause, start);
  }
  while (at_any({"-", "+", "~", "!", "@"}) || (at_any({"prior", "connect_by_root"}) && at_name(1))) skip();
  const size_t operand_start = at_;
  const Expr* value = parse_primary();
  for (size_t count = 0; at_any({"::", "[", ".", ":", "at", "collate", "("}); ++count) {
    if (count == kChainLength) return unknown(give_up(), start, {value});
    const size_t before = at_;
    value = parse_postfix(operand_start, value);
    if (at_ == before) break;
  }
  return operand_start == start ? value : apply_prefixes(start, operand_start, value);
}

const Expr* Parser::parse_postfix(size_t start, const Expr* value) {
  if (accept("::")) {
    if (in(dialects::kNoColonCast))
      refuse_in(dialects::kNoColonCast, at_ - 1, "this warehouse has no `::`", "write `cast(value as type)`");
    const std::string_view type = parse_type();
    return wrap(ExprKind::Cast, start, type, value);
  }
  if (at_field()) return parse_fields(start, value);
  if (accept_words({"at", "time", "zone"})) {
    const Level level(*this);
    const Expr* zone = level.too_deep() ? unknown(give_up(), at_) : parse_primary();
    return make(ExprKind::Call, start, "convert_timezone", ExprList{zone, value});
  }
  if (accept("collate")) {
    skip();
    while (at(".") && at_name(1)) at_ += 2;
  } else {
    accept_words({"(", "+", ")"});
  }
  return value;
}

bool Parser::at_field() const {
  if (at("[") || at(".")) return true;
  return at(":") && (at(TokenKind::Word, 1) || at(TokenKind::Quoted, 1) || at(TokenKind::Hole, 1) ||
                     at(TokenKind::Value, 1) || at("[", 1));
}

const Expr* Parser::parse_fields(size_t start, const Expr* value) {
  ExprList operands{value};
  std::string_view last;
  bool is_json = false;
  while (at_field()) {
    last = {};
    if (at("[")) {
      operands.push_back(parse_bracketed());
      continue;
    }
    is_json = is_json || at(":");
    skip();
    if (at("[")) continue;
    const size_t name_start = at_;
    last = parse_name().text;
    if (at("(")) {  // DuckDB's `value.function()`
      Expr* call = parse_call(name_start, ExprKind::Call, tokens_.list[name_start].text);
      call->is_qualified = true;
      operands.push_back(call);
      last = {};
    }
  }
  return make(ExprKind::Field, start, is_json ? "" : last, operands);
}

std::string_view Parser::parse_type() {
  const size_t start = at_;
  const bool is_generic = at_any({"array", "struct", "map", "range"}) && peek(1).text.starts_with('<');
  const bool is_interval = at("interval");
  if (at_end() || at(TokenKind::Symbol) || at(TokenKind::Number) || peek().is_reserved())
    refuse_missing("a type");
  skip();
  while (at(".") && at_name(1)) at_ += 2;
  for (ptrdiff_t open = 0; is_generic && !at_end() && at_ - start < kLongestType;) {
    if (at(TokenKind::Symbol)) {
      const std::string_view symbol = peek().text;
      open += std::count(symbol.begin(), symbol.end(), '<') - std::count(symbol.begin(), symbol.end(), '>');
    }
    skip();
    if (open <= 0) break;
  }
  if (at_ - start >= kLongestType) give_up();
  accept_any({"precision", "varying"});
  if (is_interval && at("to", 1) && is_date_part(peek(2).text)) at_ += 3;
  if (at("(") && !is_generic) skip();
  if (at_any({"with", "without"}) && at_any({"time", "local"}, 1)) {
    skip();
    while (accept_any({"local", "time"})) continue;
    accept("zone");
  }
  while (at("[") && at("]", 1)) skip();
  return spelling(range_from(start));
}

// One item of a list, to its end.
const Expr* Parser::parse_whole_expression(List list) {
  const size_t start = at_;
  if (at("grouping") && at("sets", 1)) at_ += 2;
  const Expr* value = parse_expression();
  if (list == List::Keys || list == List::Order) skip_ordering();
  if (list == List::Row && at("as") && in(dialects::kAliasedArguments)) give_up();
  while (at(TokenKind::Hole)) skip();
  if (at_item_end()) return value;
  const Cause cause = refuse_token(list == List::Condition ? "an `and` or an operator may be missing"
                                                           : "a comma or an operator may be missing");
  skip_item();
  return unknown(cause, start, {value});
}

void Parser::skip_ordering() {
  accept_any({"asc", "desc"});
  if (at("nulls") && at_any({"first", "last"}, 1)) at_ += 2;
  if (at("with") && at_any({"rollup", "cube"}, 1)) at_ += 2;
}

Exprs Parser::parse_expression_list(List list) {
  const Dialects refusing = list == List::Order ? dialects::kNoCommaAfterOrder : dialects::kNoCommaAfterLists;
  ExprList expressions;
  if (at_clause() && list != List::Row) refuse_missing(list == List::Condition ? "a condition" : "a value");
  while (!at_clause()) {
    if (list == List::Condition && at(",")) refuse_token("join conditions by `and`");
    if (!accept_comma(expressions.empty(), refusing)) expressions.push_back(parse_whole_expression(list));
  }
  return arena_.copy(expressions);
}

}  // namespace pipelint::sql
