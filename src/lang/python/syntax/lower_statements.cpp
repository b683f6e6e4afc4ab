#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "lang/python/syntax/lowering.h"

namespace pipelint::python::syntax {

const Node* Lowering::block(const Concrete& node) {
  Nodes statements;
  statements.reserve(node.size());
  bool only_preamble = node.rule != Rule::Block;
  for (const Concrete& child : node.children) {
    const bool is_future = child.rule == Rule::FutureImportStatement;
    if (is_future && !only_preamble) refuse(child, "a `from __future__` import must come first in the file");
    statements.push_back(statement(child));
    const NodeKind kind = statements.back()->kind;
    const bool is_docstring =
        statements.size() == 1 && (kind == NodeKind::String || kind == NodeKind::Opaque);
    only_preamble = only_preamble && (is_future || is_docstring);
  }
  return make(NodeKind::Block, node, statements);
}

const Node* Lowering::statement(const Concrete& node) {
  switch (node.rule) {
    case Rule::ExpressionStatement:
      if (node[0].rule == Rule::Assignment || node[0].rule == Rule::AugmentedAssignment)
        return assignment(node[0]);
      if (node[0].rule == Rule::NamedExpression) refuse(node, "`:=` needs parentheses here");
      return bare_tuple(node, node.children, between(node.begin, node.end).ends_with(','));
    case Rule::PassStatement:
    case Rule::TypeAliasStatement:
    case Rule::FutureImportStatement: return make(NodeKind::Pass, node);
    case Rule::ImportStatement:
    case Rule::ImportFromStatement: return import(node);
    case Rule::AssertStatement: return make(NodeKind::Assert, node, {expression(node[0])});
    case Rule::DeleteStatement: return make(NodeKind::Delete, node, {target(node[0])});
    case Rule::RaiseStatement:
      if (node.size() > 0 && node[0].rule == Rule::ExpressionList)
        refuse(node[0], "write `raise Error(message)` in Python 3");
      return make(NodeKind::Raise, node, {node.size() > 0 ? expression(node[0]) : nullptr});
    case Rule::ReturnStatement: return jump(NodeKind::Return, node);
    case Rule::BreakStatement: return jump(NodeKind::Break, node);
    case Rule::ContinueStatement: return jump(NodeKind::Continue, node);
    case Rule::GlobalStatement: return make(NodeKind::Global, node, items(node.children));
    case Rule::NonlocalStatement:
      if (context_.function == nullptr && !context_.in_class) refuse(node, "`nonlocal` outside a function");
      return make(NodeKind::Nonlocal, node, items(node.children));
    case Rule::IfStatement: return if_statement(node);
    case Rule::ForStatement:
    case Rule::WhileStatement: return loop(node);
    case Rule::TryStatement: return try_statement(node);
    case Rule::WithStatement: return with_statement(node);
    case Rule::MatchStatement: return match_statement(node);
    case Rule::FunctionDefinition:
    case Rule::ClassDefinition:
      return definition(node, make(NodeKind::Decorators, {node.rule, node.begin, node.begin}));
    case Rule::DecoratedDefinition: {
      Nodes decorators;
      for (const Concrete& line : node.children.first(node.size() - 1))
        decorators.push_back(expression(line[0]));
      const Concrete place = {node.rule, node.begin, decorators.back()->span.end};
      return definition(node.children.back(), make(NodeKind::Decorators, place, decorators));
    }
    default: throw Refusal{node.begin, node.end, "it has a statement of an unknown form", false};
  }
}

const Node* Lowering::assignment(const Concrete& node) {
  const auto value_of = [&](const Concrete& value) {
    if (value.rule == Rule::Assignment || value.rule == Rule::AugmentedAssignment)
      refuse(value, "an assignment cannot stand here");
    return item(value);
  };
  if (node.rule == Rule::AugmentedAssignment) {
    Node* result = make(NodeKind::AugmentedAssign, node, {target(node[0]), value_of(node[1])});
    const NodeKind kind = (*result)[0].kind;
    if (kind == NodeKind::Tuple || kind == NodeKind::List) refuse(node[0], "this cannot be updated in place");
    const std::string_view token = between(node[0].end, node[1].begin);
    result->op = binary_operator(token.substr(0, token.size() - 1));
    return result;
  }
  if (node[1].rule == Rule::Type) {
    return make(NodeKind::AnnotatedAssign, node,
                {target(node[0]), annotation(node[1]), node.size() > 2 ? value_of(node[2]) : nullptr});
  }
  Nodes children = {nullptr};
  const Concrete* rest = &node;
  for (; rest->rule == Rule::Assignment && (*rest)[1].rule != Rule::Type; rest = &(*rest)[1]) {
    children.push_back(target((*rest)[0]));
  }
  children[0] = value_of(*rest);
  return make(NodeKind::Assign, node, children);
}

const Node* Lowering::jump(NodeKind kind, const Concrete& node) {
  if (kind != NodeKind::Return) {
    if (!context_.in_loop) refuse(node, fmt::format("`{}` outside a loop", text(node)));
    return make(kind, node);
  }
  if (context_.function == nullptr) refuse(node, "`return` outside a function");
  return make(kind, node, {node.size() > 0 ? item(node[0]) : nullptr});
}

const Node* Lowering::dotted_name(const Concrete& node) {
  if (node.size() <= 1) return name(node);
  std::string joined;
  for (const Concrete& part : node.children) joined.append(joined.empty() ? "" : ".").append(text(part));
  return named(NodeKind::Name, node, arena_.copy_text(joined), {});
}

const Node* Lowering::import(const Concrete& node) {
  const bool is_from = node.rule == Rule::ImportFromStatement;
  Nodes children;
  int64_t dots = 0;
  if (is_from && node[0].rule == Rule::RelativeImport) {
    const std::string_view prefix = text(node[0][0]);
    dots = std::count(prefix.begin(), prefix.end(), '.');
    children.push_back(node[0].size() > 1 ? dotted_name(node[0][1]) : make(NodeKind::Name, node[0]));
  } else if (is_from) {
    children.push_back(dotted_name(node[0]));
  }
  for (const Concrete& alias : node.children.subspan(children.size())) {
    const bool is_renamed = alias.rule == Rule::AliasedImport;
    const Node* imported = dotted_name(is_renamed ? alias[0] : alias);
    if (is_from && contains(imported->text, "."))
      refuse(alias, "a name after `from ... import` cannot have a dot");
    if (imported->text == "*" && (context_.function != nullptr || context_.in_class)) {
      refuse(node, "`import *` is allowed only at the top level of a module");
    }
    children.push_back(make(NodeKind::Alias, alias, {imported, is_renamed ? name(alias[1]) : nullptr}));
  }
  Node* result = make(is_from ? NodeKind::ImportFrom : NodeKind::Import, node, children);
  result->integer = dots;
  return result;
}

const Node* Lowering::if_statement(const Concrete& node) {
  Nodes branches = {
      make(NodeKind::Branch, {node.rule, node.begin, node[1].end}, {expression(node[0]), block(node[1])})};
  for (const Concrete& clause : node.children.subspan(2)) {
    const Node* test = clause.rule == Rule::ElifClause ? expression(clause[0]) : nullptr;
    branches.push_back(make(NodeKind::Branch, clause, {test, block(clause.children.back())}));
  }
  return make(NodeKind::If, node, branches);
}

const Node* Lowering::loop(const Concrete& node) {
  const bool is_for = node.rule == Rule::ForStatement;
  Nodes children = is_for ? Nodes{target(node[0]), item(node[1])} : Nodes{expression(node[0])};
  const bool outer = std::exchange(context_.in_loop, true);
  children.push_back(block(node[children.size()]));
  context_.in_loop = outer;
  children.push_back(node.size() > children.size() ? block(node.children.back()[0]) : nullptr);
  return make(is_for ? NodeKind::For : NodeKind::While, node, children);
}

const Node* Lowering::try_statement(const Concrete& node) {
  Nodes children = {block(node[0]), nullptr, nullptr};
  for (const Concrete& clause : node.children.subspan(1)) {
    if (clause.rule != Rule::ExceptClause) {
      children[clause.rule == Rule::ElseClause ? 1 : 2] = block(clause[0]);
      continue;
    }
    if (children.size() > 3 && children.back()->optional(0) == nullptr) {
      const uint32_t begin = children.back()->span.begin;
      refuse(source_.span(begin, begin + 6), "a bare `except` must be the last one");
    }
    children.push_back(handler(clause));
  }
  if (children.size() == 3 && (children[2] == nullptr || children[1] != nullptr)) {
    refuse(source_.span(node.begin, node.begin + 3), "this `try` has no `except` or `finally`");
  }
  return make(NodeKind::Try, node, children);
}

const Node* Lowering::handler(const Concrete& node) {
  const std::span<const Concrete> header = node.children.first(node.size() - 1);
  const Node* type = nullptr;
  const Node* alias = nullptr;
  if (header.size() == 1) {
    type = with_alias(header[0], alias);
  } else if (header.size() == 2 && between(header[0].end, header[1].begin) == "as") {
    type = expression(header[0]);
    alias = expression(header[1]);
  } else if (!header.empty()) {
    type = bare_tuple(node, header, true);  // valid since Python 3.14
  }
  if (alias != nullptr && alias->kind != NodeKind::Name) refuse(alias->span, "expected a name after `as`");
  return make(NodeKind::Handler, node, {type, alias, block(node.children.back())});
}

const Node* Lowering::with_statement(const Concrete& node) {
  std::vector<const Concrete*> managers;
  for (const Concrete& entry : node[0].children) managers.push_back(&entry[0]);
  if (managers.size() == 1 && managers[0]->rule == Rule::Tuple && managers[0]->size() > 0) {
    const Concrete& parenthesized = *managers[0];
    managers.clear();
    for (const Concrete& entry : parenthesized.children) managers.push_back(&entry);
  }
  Nodes children = {nullptr};
  for (const Concrete* manager : managers) {
    const Node* alias = nullptr;
    const Node* value = with_alias(*manager, alias);
    children.push_back(make(NodeKind::WithItem, *manager, {value, alias}));
  }
  children[0] = block(node[1]);
  return make(NodeKind::With, node, children);
}

const Node* Lowering::definition(const Concrete& node, const Node* decorators) {
  const bool is_class = node.rule == Rule::ClassDefinition;
  Node* result = named(is_class ? NodeKind::Class : NodeKind::Function, node, text(node[0]), {});
  result->is_async = text(node).starts_with("async");
  const Node* header =
      is_class ? make(NodeKind::List, node[node.size() - 2], node.size() > 2 ? arguments(node[1]) : Nodes())
               : parameters(node[1]);
  const Context outer = std::exchange(context_, {is_class ? nullptr : result, is_class});
  Nodes children = {name(node[0]), header, block(node.children.back()), decorators};
  context_ = outer;
  if (!is_class) children.push_back(node.size() > 3 ? annotation(node[2]) : nullptr);
  result->children = arena_.copy(children);
  return result;
}

const Node* Lowering::lambda(const Concrete& node) {
  Node* result = named(NodeKind::Lambda, node, "<lambda>", {});
  const Node* header = parameters(node.size() > 1 ? node[0] : Concrete{node.rule, node.begin, node.begin});
  const Context outer = std::exchange(context_, {result});
  result->children = arena_.copy(Nodes{header, expression(node.children.back())});
  context_ = outer;
  return result;
}

const Node* Lowering::parameters(const Concrete& node) {
  std::vector<Node*> list;
  StringSet names;
  bool after_star = false;
  bool after_default = false;
  for (const Concrete& child : node.children) {
    if (!list.empty() && list.back()->parameter == ParameterKind::DoubleStar) {
      refuse(child, fmt::format("no parameter can follow `**{}`", list.back()->text));
    }
    if (child.rule == Rule::PositionalSeparator) {
      for (Node* earlier : list) earlier->parameter = ParameterKind::PositionalOnly;
      continue;
    }
    if (child.rule == Rule::KeywordSeparator) {
      if (&child == &node.children.back()) refuse(child, "a named parameter must follow a bare `*`");
      after_star = true;
      continue;
    }
    Node* next = list.emplace_back(parameter(child));
    if (!names.emplace(next->text).second)
      refuse(child, fmt::format("the parameter `{}` is repeated", next->text));
    if (next->parameter == ParameterKind::Ordinary && after_star)
      next->parameter = ParameterKind::KeywordOnly;
    if (next->parameter == ParameterKind::Ordinary && after_default && next->optional(0) == nullptr) {
      refuse(child, fmt::format("`{}` needs a default, since an earlier parameter has one", next->text));
    }
    after_star = after_star || next->parameter == ParameterKind::Star;
    after_default = after_default || next->optional(0) != nullptr;
  }
  return make(NodeKind::Parameters, node, Nodes(list.begin(), list.end()));
}

Node* Lowering::parameter(const Concrete& node) {
  const bool is_typed = node.rule == Rule::TypedParameter || node.rule == Rule::TypedDefaultParameter;
  const bool has_default = node.rule == Rule::DefaultParameter || node.rule == Rule::TypedDefaultParameter;
  const Concrete& head = is_typed || has_default ? node[0] : node;
  const bool is_starred = head.rule == Rule::ListSplatPattern || head.rule == Rule::DictionarySplatPattern;
  const Concrete& identifier = is_starred ? head[0] : head;
  if (identifier.rule != Rule::Identifier) refuse(identifier, "a parameter must be a name");
  Node* result = named(
      NodeKind::Parameter, identifier, text(identifier),
      {has_default ? expression(node.children.back()) : nullptr, is_typed ? annotation(node[1]) : nullptr});
  if (is_starred)
    result->parameter = head.rule == Rule::ListSplatPattern ? ParameterKind::Star : ParameterKind::DoubleStar;
  return result;
}

}  // namespace pipelint::python::syntax
