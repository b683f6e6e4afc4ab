#include <fmt/core.h>

#include <charconv>
#include <utility>

#include "base/text.h"
#include "lang/python/syntax/lowering.h"

namespace pipelint::python::syntax {
namespace {

Operator comparison_operator(std::string_view token) {
  if (token.starts_with("not")) return Operator::NotIn;
  if (token.starts_with("is")) return token == "is" ? Operator::Is : Operator::IsNot;
  if (token == "in") return Operator::In;
  if (token == "==") return Operator::Equal;
  if (token == "!=") return Operator::NotEqual;
  if (token.starts_with('<')) return token == "<" ? Operator::Less : Operator::LessEqual;
  return token == ">" ? Operator::Greater : Operator::GreaterEqual;
}

bool is_assignable(const Node& node) {
  if (node.kind == NodeKind::Tuple || node.kind == NodeKind::List || node.kind == NodeKind::Star) {
    return std::all_of(node.children.begin(), node.children.end(),
                       [](const Node* item) { return is_assignable(*item); });
  }
  return node.kind == NodeKind::Name || node.kind == NodeKind::Attribute || node.kind == NodeKind::Subscript;
}

bool is_dotted_name(const Concrete& node) {
  return node.rule == Rule::Identifier || (node.rule == Rule::Attribute && is_dotted_name(node[0]));
}

}  // namespace

Operator binary_operator(std::string_view token) {
  static constexpr std::string_view kTokens[] = {"+", "-",  "*",  "/", "//", "%", "**",
                                                 "@", "<<", ">>", "&", "|",  "^", "~"};
  return static_cast<Operator>(std::find(std::begin(kTokens), std::end(kTokens), token) -
                               std::begin(kTokens));
}

Node* Lowering::make(NodeKind kind, const Concrete& node, const Nodes& children) {
  Node* result = arena_.make<Node>(kind);
  const bool after_star = node.begin == star_ && kind != NodeKind::Star;
  result->span = source_.span(node.begin + (after_star ? 1 : 0), node.end);
  if (!children.empty()) result->children = arena_.copy(children);
  return result;
}

Node* Lowering::named(NodeKind kind, const Concrete& node, std::string_view text, const Nodes& children) {
  Node* result = make(kind, node, children);
  result->text = text;
  return result;
}

Node* Lowering::name(const Concrete& node) { return named(NodeKind::Name, node, text(node), {}); }

std::string_view Lowering::text(const Concrete& node) const {
  return std::string_view(source_.text).substr(node.begin, node.end - node.begin);
}

std::string_view Lowering::between(size_t begin, size_t end) const {
  return trim(std::string_view(scan_.plain).substr(begin, end - begin));
}

void Lowering::refuse(Span span, std::string message) {
  throw Refusal{span.begin, span.end, std::move(message)};
}

void Lowering::refuse(const Concrete& node, std::string message) {
  throw Refusal{node.begin, node.end, std::move(message)};
}

const Node* Lowering::expression(const Concrete& node) {
  if (node.rule == Rule::String || node.rule == Rule::Set || node.rule == Rule::SetComprehension) {
    if (const auto run = scan_.strings.find(node.begin); run != scan_.strings.end())
      return string(node, run->second);
  }
  switch (node.rule) {
    case Rule::Identifier: return name(node);
    case Rule::None: return make(NodeKind::None, node);
    case Rule::True: return make(NodeKind::True, node);
    case Rule::False: return make(NodeKind::False, node);
    case Rule::Ellipsis: return make(NodeKind::Ellipsis, node);
    case Rule::Integer:
    case Rule::Float: return number(node);
    case Rule::ParenthesizedExpression: return item(node[0]);
    case Rule::Attribute:
      return named(NodeKind::Attribute, node, text(node[1]), {expression(node[0]), name(node[1])});
    case Rule::Subscript: return subscript(node);
    case Rule::Slice: return slice(node);
    case Rule::Call: {
      Nodes children = arguments(node[1]);
      children.insert(children.begin(), expression(node[0]));
      return make(NodeKind::Call, node, children);
    }
    case Rule::List:
    case Rule::ListPattern: return make(NodeKind::List, node, items(node.children));
    case Rule::Set: return make(NodeKind::Set, node, items(node.children));
    case Rule::TuplePattern:
      if (node.size() == 1 && between(node[0].end, node.end) == ")") return item(node[0]);
      [[fallthrough]];
    case Rule::Tuple:
    case Rule::ExpressionList:
    case Rule::PatternList: return make(NodeKind::Tuple, node, items(node.children));
    case Rule::Dictionary: return dictionary(node);
    case Rule::Pair: return make(NodeKind::Pair, node, {expression(node[0]), expression(node[1])});
    case Rule::ListComprehension: return comprehension(NodeKind::ListComprehension, node);
    case Rule::SetComprehension: return comprehension(NodeKind::SetComprehension, node);
    case Rule::DictionaryComprehension: return comprehension(NodeKind::DictComprehension, node);
    case Rule::GeneratorExpression: return comprehension(NodeKind::Generator, node);
    case Rule::UnaryOperator:
    case Rule::BinaryOperator:
    case Rule::BooleanOperator: return operation(node);
    case Rule::NotOperator: return make(NodeKind::Not, node, {expression(node[0])});
    case Rule::ComparisonOperator: return comparison(node);
    case Rule::ConditionalExpression: return conditional(node);
    case Rule::NamedExpression: return make(NodeKind::Walrus, node, {name(node[0]), expression(node[1])});
    case Rule::Lambda: return lambda(node);
    case Rule::Await:
    case Rule::Yield: return suspension(node);
    case Rule::ListSplat:
    case Rule::ListSplatPattern:
      if (node.begin != star_) refuse(node, "a starred expression cannot stand here");
      return expression(node[0]);
    case Rule::AsPattern:
      if (alias_ == nullptr) refuse(node[1], "`as` cannot stand here");
      *alias_ = target(node[1].size() == 1 ? node[1][0] : node[1]);
      return expression(node[0]);
    default: throw Refusal{node.begin, node.end, "it has an expression of an unknown form", false};
  }
}

// The grammar may bind a `*` to the first name alone, as in `(*a).b()`.
const Node* Lowering::item(const Concrete& node) {
  if (node.rule == Rule::ExpressionList || node.rule == Rule::PatternList) return expression(node);
  if (const auto star = scan_.stars.find(node.begin); star != scan_.stars.end()) {
    return make(NodeKind::Star, {node.rule, static_cast<uint32_t>(star->second), node.end},
                {expression(node)});
  }
  if (scan_.plain[node.begin] != '*') return expression(node);
  const size_t outer = std::exchange(star_, node.begin);
  const Node* value = expression(node);
  star_ = outer;
  return make(NodeKind::Star, node, {value});
}

const Node* Lowering::target(const Concrete& node) {
  const Node* result = item(node);
  if (!is_assignable(*result)) refuse(node, "this cannot be assigned to");
  return result;
}

Lowering::Nodes Lowering::items(std::span<const Concrete> nodes) {
  Nodes result;
  result.reserve(nodes.size());
  for (const Concrete& node : nodes) result.push_back(item(node));
  return result;
}

const Node* Lowering::bare_tuple(const Concrete& whole, std::span<const Concrete> nodes, bool has_comma) {
  const Nodes parts = items(nodes);
  if (parts.size() == 1 && !has_comma && parts[0]->kind != NodeKind::Star) return parts[0];
  return make(NodeKind::Tuple, {whole.rule, nodes.front().begin, nodes.back().end}, parts);
}

const Node* Lowering::number(const Concrete& node) {
  const std::string digits = replace_all(to_lower(text(node)), "_", "");
  if (digits.ends_with('j')) return make(NodeKind::Opaque, node);
  const char* const end = digits.data() + digits.size();
  Node* result = make(node.rule == Rule::Float ? NodeKind::Float : NodeKind::Integer, node);
  const int base = digits.starts_with("0x")   ? 16
                   : digits.starts_with("0o") ? 8
                   : digits.starts_with("0b") ? 2
                                              : 10;
  const std::errc fault =
      node.rule == Rule::Float
          ? std::from_chars(digits.data(), end, result->real).ec
          : std::from_chars(digits.data() + (base == 10 ? 0 : 2), end, result->integer, base).ec;
  if (fault != std::errc()) result->kind = NodeKind::Opaque;
  return result;
}

const Node* Lowering::string(const Concrete& node, const StringRun& run) {
  if (run.kind == NodeKind::Opaque || node.rule == Rule::SetComprehension)
    return make(NodeKind::Opaque, node);
  if (run.kind != NodeKind::FString) {
    return named(run.kind, node, run.pieces.empty() ? "" : arena_.copy_text(run.pieces[0].text), {});
  }
  std::span<const Concrete> expressions = node.children;
  return make(NodeKind::FString, node, string_pieces(run.pieces, expressions));
}

Lowering::Nodes Lowering::string_pieces(const std::vector<StringPiece>& pieces,
                                        std::span<const Concrete>& expressions) {
  Nodes result;
  for (const StringPiece& piece : pieces) {
    const Concrete place = {Rule::Other, static_cast<uint32_t>(piece.begin),
                            static_cast<uint32_t>(piece.end)};
    if (!piece.is_field) {
      result.push_back(named(NodeKind::String, place, arena_.copy_text(piece.text), {}));
      continue;
    }
    size_t count = 0;
    while (count < expressions.size() && expressions[count].begin < piece.end) ++count;
    if (count == 0 || expressions[count - 1].end > piece.end) {
      throw Refusal{piece.begin, piece.end, "it has an f-string field of an unknown form", false};
    }
    const Node* value =
        bare_tuple(place, expressions.first(count), between(piece.begin, piece.end).ends_with(','));
    expressions = expressions.subspan(count);
    const Node* format = piece.format.empty()
                             ? nullptr
                             : make(NodeKind::FString, place, string_pieces(piece.format, expressions));
    result.push_back(named(NodeKind::Interpolation, place, arena_.copy_text(piece.text), {value, format}));
  }
  return result;
}

const Node* Lowering::operation(const Concrete& node) {
  if (node.rule == Rule::UnaryOperator) {
    Node* result = make(NodeKind::Unary, node, {expression(node[0])});
    result->op = binary_operator(between(node.begin, node.begin + 1));
    return result;
  }
  const std::string_view token = between(node[0].end, node[1].begin);
  const Nodes operands = {expression(node[0]), expression(node[1])};
  if (node.rule == Rule::BooleanOperator)
    return make(token == "and" ? NodeKind::And : NodeKind::Or, node, operands);

  // The grammar binds `^` more tightly than `&`, which is the wrong way round.
  const auto is_bare_xor = [&](size_t side) {
    return node[side].rule == Rule::BinaryOperator && operands[side]->op == Operator::BitXor;
  };
  if (token == "&" && (is_bare_xor(0) || is_bare_xor(1))) return make(NodeKind::Opaque, node);
  Node* result = make(NodeKind::Binary, node, operands);
  result->op = binary_operator(token);
  return result;
}

const Node* Lowering::comparison(const Concrete& node) {
  Nodes children = {expression(node[0])};
  for (size_t i = 1; i < node.size(); ++i) {
    Node* step = make(NodeKind::Comparison, node[i], {expression(node[i])});
    step->op = comparison_operator(between(node[i - 1].end, node[i].begin));
    children.push_back(step);
  }
  return make(NodeKind::Compare, node, children);
}

const Node* Lowering::conditional(const Concrete& node) {
  // The grammar reads `x := a if b else c` as `(x := a) if b else c`.
  const bool is_named = node[0].rule == Rule::NamedExpression;
  const Concrete& then = is_named ? node[0][1] : node[0];
  const Node* result = make(NodeKind::Conditional, {node.rule, then.begin, node.end},
                            {expression(node[1]), expression(then), expression(node[2])});
  return is_named ? make(NodeKind::Walrus, node, {name(node[0][0]), result}) : result;
}

const Node* Lowering::subscript(const Concrete& node) {
  const bool has_comma = between(node.children.back().end, node.end).starts_with(',');
  return make(NodeKind::Subscript, node,
              {expression(node[0]), bare_tuple(node, node.children.subspan(1), has_comma)});
}

const Node* Lowering::slice(const Concrete& node) {
  Nodes bounds(3);
  size_t position = 0;
  size_t from = node.begin;
  for (const Concrete& bound : node.children) {
    const std::string_view gap = between(from, bound.begin);
    position += static_cast<size_t>(std::count(gap.begin(), gap.end(), ':'));
    bounds[position] = expression(bound);
    from = bound.end;
  }
  return make(NodeKind::Slice, node, bounds);
}

const Node* Lowering::comprehension(NodeKind kind, const Concrete& node) {
  const Context outer = context_;
  Node generator{.kind = NodeKind::Lambda};
  if (kind == NodeKind::Generator && context_.function == nullptr)
    context_.function = &generator;  // it may await
  Nodes children = {expression(node[0])};
  for (const Concrete& clause : node.children.subspan(1)) {
    if (clause.rule == Rule::IfClause) {
      children.push_back(make(NodeKind::IfClause, clause, {expression(clause[0])}));
      continue;
    }
    if (clause.size() > 2) refuse(clause[2], "a generator or a tuple needs parentheses here");
    children.push_back(make(NodeKind::ForClause, clause, {target(clause[0]), expression(clause[1])}));
  }
  context_ = outer;
  return make(kind, node, children);
}

const Node* Lowering::dictionary(const Concrete& node) {
  Nodes children;
  children.reserve(node.size());
  for (const Concrete& entry : node.children) {
    children.push_back(entry.rule == Rule::Pair ? expression(entry)
                                                : make(NodeKind::DoubleStar, entry, {expression(entry[0])}));
  }
  return make(NodeKind::Dict, node, children);
}

const Node* Lowering::suspension(const Concrete& node) {
  const bool awaits = node.rule == Rule::Await;
  if (context_.function == nullptr)
    refuse(node, fmt::format("`{}` outside a function", awaits ? "await" : "yield"));
  if (awaits) return make(NodeKind::Await, node, {expression(node[0])});
  context_.function->is_generator = true;
  if (node.size() == 0) return make(NodeKind::Yield, node, {nullptr});
  const bool delegates = between(node.begin, node[0].begin).ends_with("from");
  return make(delegates ? NodeKind::YieldFrom : NodeKind::Yield, node, {item(node[0])});
}

Lowering::Nodes Lowering::arguments(const Concrete& node) {
  if (node.rule == Rule::GeneratorExpression) return {expression(node)};
  Nodes result;
  StringSet keywords;
  bool after_keyword = false;
  for (const Concrete& argument : node.children) {
    if (argument.rule == Rule::KeywordArgument) {
      const std::string_view keyword = text(argument[0]);
      if (!keywords.emplace(keyword).second)
        refuse(argument[0], fmt::format("the keyword argument `{}` is repeated", keyword));
      result.push_back(
          named(NodeKind::Keyword, argument, keyword, {name(argument[0]), expression(argument[1])}));
      after_keyword = true;
    } else if (argument.rule == Rule::DictionarySplat) {
      result.push_back(make(NodeKind::DoubleStar, argument, {expression(argument[0])}));
      after_keyword = true;
    } else {
      result.push_back(item(argument));
      if (after_keyword && result.back()->kind != NodeKind::Star)
        refuse(argument, "a positional argument follows a keyword argument");
    }
  }
  return result;
}

// Annotations are never evaluated; only their outline is kept.
const Node* Lowering::annotation(const Concrete& node) {
  switch (node.rule) {
    case Rule::Type: return annotation(node[0]);
    case Rule::GenericType:
    case Rule::Subscript:
      if (!is_dotted_name(node[0])) return make(NodeKind::Opaque, node);
      return make(NodeKind::Subscript, node,
                  {expression(node[0]), make(NodeKind::Opaque, {Rule::Other, node[0].end, node.end})});
    case Rule::Attribute: return is_dotted_name(node) ? expression(node) : make(NodeKind::Opaque, node);
    case Rule::UnionType:
    case Rule::BinaryOperator:
    case Rule::Other: return make(NodeKind::Opaque, node);
    default: return item(node);
  }
}

// The grammar may hang an `as` on the last operand of the expression before it.
const Node* Lowering::with_alias(const Concrete& node, const Node*& alias) {
  const Node** outer = std::exchange(alias_, &alias);
  const Node* result = item(node);
  alias_ = outer;
  return result;
}

}  // namespace pipelint::python::syntax
