#include "base/text.h"
#include "lang/python/syntax/lowering.h"

// In patterns the grammar gives no node to `_` or to a minus sign, so they are found by position.
namespace pipelint::python::syntax {

const Node* Lowering::match_statement(const Concrete& node) {
  const std::span<const Concrete> subjects = node.children.first(node.size() - 1);
  const auto comma_follows = [&](const Concrete& last) {
    return scan_.plain[scan_.plain.find_first_not_of(' ', last.end)] == ',';
  };
  Nodes children = {bare_tuple(node, subjects, comma_follows(subjects.back()))};
  for (const Concrete& clause : node.children.back().children) {
    Nodes patterns;
    const Node* guard = nullptr;
    for (const Concrete& part : clause.children) {
      if (part.rule == Rule::CasePattern) patterns.push_back(pattern(part));
      if (part.rule == Rule::IfClause) guard = expression(part[0]);
    }
    const bool is_sequence = patterns.size() > 1 || comma_follows(clause[0]);
    const Concrete place = {clause.rule, clause[0].begin, clause[patterns.size() - 1].end};
    const Node* whole = is_sequence ? make(NodeKind::SequencePattern, place, patterns) : patterns[0];
    children.push_back(make(NodeKind::Case, clause, {whole, guard, block(clause.children.back())}));
  }
  return make(NodeKind::Match, node, children);
}

const Node* Lowering::pattern(const Concrete& node) {
  switch (node.rule) {
    case Rule::CasePattern: return pattern_between(node, node.begin, node.end);
    case Rule::AsPattern: return named(NodeKind::CapturePattern, node, text(node[1]), {pattern(node[0])});
    case Rule::UnionPattern:
      return make(NodeKind::OrPattern, node, patterns_between(node, node.begin, node.end, '|'));
    case Rule::TuplePattern:
      if (node.size() == 1 && between(node[0].end, node.end) == ")") return pattern(node[0]);
      [[fallthrough]];
    case Rule::ListPattern:
      return make(NodeKind::SequencePattern, node, patterns_between(node, node.begin + 1, node.end - 1, ','));
    case Rule::SplatPattern: {
      const Node* capture =
          named(NodeKind::CapturePattern, node, node.size() > 0 ? text(node[0]) : "", {nullptr});
      return make(text(node).starts_with("**") ? NodeKind::DoubleStar : NodeKind::Star, node, {capture});
    }
    case Rule::DictPattern: return mapping_pattern(node);
    case Rule::KeywordPattern: {
      const Node* value = pattern_between(node, scan_.plain.find('=', node[0].end) + 1, node.end);
      return named(NodeKind::Keyword, node, text(node[0]), {name(node[0]), value});
    }
    case Rule::ClassPattern: {
      Nodes children = {node[0].size() == 1 ? name(node[0]) : pattern(node[0])};
      for (const Concrete& argument : node.children.subspan(1)) children.push_back(pattern(argument));
      return make(NodeKind::ClassPattern, node, children);
    }
    case Rule::DottedName: {
      if (node.size() == 1) return named(NodeKind::CapturePattern, node, text(node), {nullptr});
      const Node* value = name(node[0]);
      for (const Concrete& part : node.children.subspan(1)) {
        value =
            named(NodeKind::Attribute, {node.rule, node.begin, part.end}, text(part), {value, name(part)});
      }
      return value;
    }
    case Rule::Other: return make(NodeKind::Opaque, node);
    default: return expression(node);
  }
}

const Node* Lowering::pattern_between(const Concrete& parent, size_t begin, size_t end) {
  const Concrete place = {Rule::Other, static_cast<uint32_t>(begin), static_cast<uint32_t>(end)};
  const auto child = std::partition_point(parent.children.begin(), parent.children.end(),
                                          [&](const Concrete& node) { return node.begin < begin; });
  if (child == parent.children.end() || child->begin >= end)
    return make(NodeKind::CapturePattern, place, {nullptr});
  if (between(begin, child->begin) != "-") return pattern(*child);
  Node* negative = make(NodeKind::Unary, place, {pattern(*child)});
  negative->op = Operator::Subtract;
  return negative;
}

Lowering::Nodes Lowering::patterns_between(const Concrete& parent, size_t begin, size_t end, char separator) {
  Nodes result;
  size_t child = 0;
  for (size_t at = begin; at <= end; ++at) {
    if (child < parent.size() && at == parent[child].begin) at = parent[child++].end;
    if (at < end && scan_.plain[at] != separator) continue;
    if (!between(begin, at).empty()) result.push_back(pattern_between(parent, begin, at));
    begin = at + 1;
  }
  return result;
}

const Node* Lowering::mapping_pattern(const Concrete& node) {
  Nodes children;
  size_t from = node.begin + 1;
  for (size_t i = 0; i < node.size(); ++i) {
    if (node[i].rule == Rule::SplatPattern) {
      children.push_back(pattern(node[i]));
    } else if (node[i].rule == Rule::CasePattern) {
      children.push_back(
          make(NodeKind::Pair, node[i], {pattern_between(node, from, node[i].begin), pattern(node[i])}));
      from = scan_.plain.find(',', node[i].end) + 1;
    }
  }
  return make(NodeKind::MappingPattern, node, children);
}

}  // namespace pipelint::python::syntax
