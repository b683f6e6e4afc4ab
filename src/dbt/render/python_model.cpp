#include "dbt/render/python_model.h"

#include <fmt/core.h>

#include "lang/python/parse.h"

namespace pipelint::dbt {
namespace {

using python::Node;
using Syntax = python::NodeKind;

Value literal(const Node& node) {
  switch (node.kind) {
    case Syntax::None: return Value::null(node.span);
    case Syntax::True:
    case Syntax::False: return Value::boolean(node.kind == Syntax::True, node.span);
    case Syntax::Integer: return Value::number(std::to_string(node.integer), node.span);
    case Syntax::Float: return Value::number(fmt::format("{}", node.real), node.span);
    case Syntax::String: return Value::string(std::string(node.text), node.span);
    case Syntax::List:
    case Syntax::Tuple: {
      Value list = Value::list({}, node.span);
      for (const Node* item : node.children) list.items.push_back(literal(*item));
      return list;
    }
    case Syntax::Dict: {
      Value mapping = Value::mapping(node.span);
      for (const Node* pair : node.children) {
        if (pair->kind != Syntax::Pair || (*pair)[0].kind != Syntax::String) return Value::unknown(node.span);
        mapping.set({std::string((*pair)[0].text), (*pair)[0].span}, literal((*pair)[1]));
      }
      return mapping;
    }
    default: return Value::unknown(node.span);
  }
}

struct Arguments {
  std::vector<Value> positional;
  Value keywords;
};

Arguments arguments_of(const Node& call) {
  Arguments arguments{{}, Value::mapping(call.span)};
  for (const Node* argument : call.from(1)) {
    if (argument->kind == Syntax::Keyword) {
      arguments.keywords.set({std::string(argument->text), (*argument)[0].span}, literal((*argument)[1]));
    } else {
      arguments.positional.push_back(literal(*argument));
    }
  }
  return arguments;
}

RelationCall relation_of(const Node& call, RelationCall::Kind kind) {
  const auto [names, keywords] = arguments_of(call);
  RelationCall relation{.kind = kind, .span = call.span, .made_at = call.span};
  const bool fits = names.size() == 2 || (names.size() == 1 && kind == RelationCall::Kind::Ref);
  const Value* version = keywords.find("version") != nullptr ? keywords.find("version") : keywords.find("v");
  relation.is_known = fits && names.front().is_string() && names.back().is_string() &&
                      (version == nullptr || !version->is_unknown());
  if (!relation.is_known) return relation;
  if (names.size() == 2) relation.scope = names.front().text;
  relation.name = names.back().text;
  relation.name_span = names.back().span;
  if (version != nullptr && !version->is_null()) relation.version = version->text;
  return relation;
}

void read_call(const Node& call, Rendering& model) {
  const Node& callee = call[0];
  if (callee.kind != Syntax::Attribute || callee[0].kind != Syntax::Name || callee[0].text != "dbt") return;
  if (callee.text == "config") {
    Arguments arguments = arguments_of(call);
    model.configs.push_back(std::move(arguments.keywords));
    if (!arguments.positional.empty()) model.configs_complete = false;
  } else if (callee.text == "ref" || callee.text == "source") {
    model.relations.push_back(
        relation_of(call, callee.text == "ref" ? RelationCall::Kind::Ref : RelationCall::Kind::Source));
    if (model.relations.back().is_known) return;
    model.relations_complete = false;
    model.unknowns.edit().push_back(
        {call.span, fmt::format("the arguments of `dbt.{}` are not literals", callee.text)});
  }
}

}  // namespace

void read_python_model(RenderedFile& file) {
  Rendering& model = file.nodes.front();
  const python::SyntaxTree tree = python::parse(file.source);
  file.python_error = tree.error;
  if (tree.unseen) file.unseen.push_back(*tree.unseen);
  model.configs_complete = model.relations_complete = tree.root != nullptr;
  if (tree.root == nullptr) return;
  python::walk(*tree.root, [&](const Node& node) {
    if (node.kind == Syntax::Call) read_call(node, model);
    return true;
  });
}

}  // namespace pipelint::dbt
