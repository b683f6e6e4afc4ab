#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "lang/jinja/parser.h"

namespace pipelint::jinja {
namespace {

bool is_assignable(const Node& node) {
  if (node.kind != NodeKind::Tuple) return node.kind == NodeKind::Name;
  return std::all_of(node.children.begin(), node.children.end(),
                     [](const Node* item) { return is_assignable(*item); });
}

}  // namespace

// Stops after the `{%` of a tag in `ends`, or of the innermost block's end tag.
const Node* Parser::statements(Words ends) {
  const Nesting nesting(*this);
  const Span start = span_of(peek());
  Nodes body;
  while (!at(TokenKind::End)) {
    if (at(TokenKind::Error)) fail_expecting("text");
    const Token& token = take();
    const Span span = span_of(token);
    if (token.kind == TokenKind::Data) {
      body.push_back(make_text(NodeKind::Data, span, token.text, span.begin));
      continue;
    }
    open_tag_ = span;
    if (token.kind == TokenKind::PrintOpen) {
      const Node* value = tuple();
      expect(TokenKind::PrintClose, "`}}`");
      body.push_back(make(NodeKind::Print, span, {value}));
      continue;
    }
    const std::string_view word = at(TokenKind::Name) ? peek().text : "";
    const bool closes = !blocks_.empty() && word.starts_with("end") && word.substr(3) == blocks_.back().tag;
    if (closes || is_one_of(word, ends)) return make(NodeKind::Body, start, body);
    body.push_back(statement());
  }
  if (!blocks_.empty()) {
    fail(blocks_.back().span,
         fmt::format("this `{0}` is never closed with `{{% end{0} %}}`", blocks_.back().tag));
  }
  return make(NodeKind::Body, start, body);
}

const Node* Parser::block(Words ends) {
  accept(":");
  expect(TokenKind::TagClose, "`%}`");
  return statements(ends);
}

const Node* Parser::block_until_end() {
  const Node* body = block({});
  take();
  return body;
}

const Node* Parser::statement() {
  const Token& word = expect(TokenKind::Name, "the name of a tag");
  blocks_.push_back({word.text, span_of(word)});
  const Node* node = tag(word.text, open_tag_);
  blocks_.pop_back();
  if (node == nullptr) fail_at_tag(word.text, span_of(word));
  expect(TokenKind::TagClose, "`%}`");
  return node;
}

const Node* Parser::tag(std::string_view name, Span start) {
  if (name == "if") return if_tag(start);
  if (name == "set") return set_tag(start);
  if (name == "for") return for_tag(start);
  if (name == "do") return make(NodeKind::Do, start, {tuple()});
  if (name == "macro") return macro_tag(start, false);
  if (name == "call") return call_tag(start);
  if (name == "filter") return filter_tag(start);
  if (name == "with") return with_tag(start);
  if (name == "break") return make(NodeKind::Break, start);
  if (name == "continue") return make(NodeKind::Continue, start);
  if (name == "block") return block_tag();
  if (is_one_of(name, {"include", "extends", "import", "from"})) return load_tag(name, start);
  if (has_item(extensions_.block_tags, name)) return macro_tag(start, true);
  if (name == "autoescape") {
    expression();
    return block_until_end();
  }
  if (name != "print") return nullptr;
  Nodes prints;
  while (!at(TokenKind::TagClose)) {
    if (!prints.empty()) expect(",");
    prints.push_back(make(NodeKind::Print, start, {expression()}));
  }
  return make(NodeKind::Body, start, prints);
}

void Parser::fail_at_tag(std::string_view name, Span span) {
  std::vector<std::string> tags{"if",    "elif", "else",   "for",  "set", "do",
                                "macro", "call", "filter", "with", "raw"};
  for (const std::string_view block : {"if", "for", "set", "macro", "call", "filter", "with", "raw"}) {
    tags.push_back(fmt::format("end{}", block));
  }
  const bool is_end =
      name.starts_with("end") && (has_item(tags, name) || has_item(extensions_.block_tags, name.substr(3)));
  if (!is_end && name != "else" && name != "elif") {
    const auto hint =
        is_one_of(name, {"elseif", "elsif"}) ? "did you mean `elif`?" : did_you_mean(name, tags);
    fail(span, fmt::format("unknown tag `{}`{}", name, hint ? "; " + *hint : ""));
  }
  if (blocks_.empty()) fail(span, fmt::format("`{}` has no block to belong to", name));
  const OpenBlock& open = blocks_.back();
  const bool closes_outer =
      is_end && std::any_of(blocks_.begin(), blocks_.end(),
                            [&](const OpenBlock& outer) { return outer.tag == name.substr(3); });
  if (closes_outer) {
    fail(open.span,
         fmt::format("this `{0}` is not closed with `{{% end{0} %}}` before `{1}`", open.tag, name));
  }
  fail(span, fmt::format("expected `end{}`, found `{}`", open.tag, name));
}

const Node* Parser::if_tag(Span start) {
  const std::optional<SyntaxError> before = tree_.compile_error;
  Nodes parts;
  std::string_view word = "elif";
  while (word == "elif") {
    parts.push_back(tuple(false));
    parts.push_back(block({"elif", "else"}));
    word = take().text;
  }
  if (word == "else") parts.push_back(block_until_end());
  tree_.compile_error = before;
  return make(NodeKind::If, start, parts);
}

const Node* Parser::for_tag(Span start) {
  const Node* variable = target();
  expect("in");
  const Node* items = tuple(false);
  const Node* condition = accept("if") ? expression() : nullptr;
  accept("recursive");
  const Node* body = block({"else"});
  const Node* otherwise = take().text == "else" ? block_until_end() : nullptr;
  return make(NodeKind::For, start, {variable, items, condition, body, otherwise});
}

const Node* Parser::set_tag(Span start) {
  const Node* variable = target(true);
  if (accept("=")) return make(NodeKind::Set, start, {variable, tuple()});
  if (!at(TokenKind::TagClose) && !at("|") && !at(":")) fail_expecting("`=` or `%}`");
  Node* capture = make(NodeKind::Capture, start);
  const Node* value = capture;
  while (accept("|")) value = filter(value);
  capture->children = tree_.arena.copy(Nodes{block_until_end()});
  capture->span = span_from(start);
  return make(NodeKind::Set, start, {variable, value});
}

const Node* Parser::with_tag(Span start) {
  Nodes targets;
  Nodes values;
  while (!at(TokenKind::TagClose)) {
    if (!targets.empty()) expect(",");
    targets.push_back(target());
    expect("=");
    values.push_back(expression());
  }
  return make(
      NodeKind::With, start,
      {make(NodeKind::Tuple, start, targets), make(NodeKind::Tuple, start, values), block_until_end()});
}

const Node* Parser::macro_tag(Span start, bool is_extension) {
  const Node* variable = name();
  Nodes parameters = !is_extension || at("(") ? signature() : Nodes();
  while (is_extension && accept(",")) {
    name();
    if (accept("=")) expression();
  }
  return make(NodeKind::Set, start,
              {variable, macro(variable->span, variable->name(), std::move(parameters))});
}

const Node* Parser::macro(Span span, std::string_view name, Nodes parameters) {
  const bool outer_reads_extras = std::exchange(reads_extras_, false);
  parameters.insert(parameters.begin(), block_until_end());
  Node* node = make_named(NodeKind::Macro, span, name, parameters);
  node->span = span;
  node->takes_extras = reads_extras_;
  reads_extras_ = reads_extras_ || outer_reads_extras;
  return node;
}

const Node* Parser::call_tag(Span start) {
  Nodes parameters = at("(") ? signature() : Nodes();
  const Node* call = expression();
  if (call->kind != NodeKind::Call) fail(call->span, "`call` needs a call of a macro");
  Nodes parts(call->children.begin(), call->children.end());
  parts.push_back(
      make_named(NodeKind::Keyword, start, "caller", {macro(start, "caller", std::move(parameters))}));
  Node* whole = make(NodeKind::Call, start, parts);
  whole->span = call->span;
  return make(NodeKind::Print, start, {whole});
}

const Node* Parser::filter_tag(Span start) {
  Node* capture = make(NodeKind::Capture, start);
  const Node* value = filter(capture);
  while (accept("|")) value = filter(value);
  capture->children = tree_.arena.copy(Nodes{block_until_end()});
  return make(NodeKind::Print, start, {value});
}

const Node* Parser::block_tag() {
  const std::string_view label = expect(TokenKind::Name, "the block's name").text;
  accept("scoped");
  accept("required");
  const Node* body = block_until_end();
  accept(label);
  return body;
}

// No other template can be loaded, so what these tags give is unknown.
const Node* Parser::load_tag(std::string_view tag, Span start) {
  const Node* loaded = expression();
  const bool is_optional = at("ignore");
  const Node* unknown = make_unknown(start, "it comes from another template");
  const auto at_context = [&] { return (at("with") || at("without")) && at("context", 1); };
  Nodes effects;
  if (tag == "import") {
    expect("as");
    effects.push_back(make(NodeKind::Set, start, {name(), unknown}));
  } else if (tag == "from") {
    expect("import");
    while (!at_context()) {
      const Node* variable = name();
      effects.push_back(make(NodeKind::Set, start, {accept("as") ? name() : variable, unknown}));
      if (!accept(",")) break;
    }
  } else {
    if (accept("ignore")) expect("missing");
    effects.push_back(make(NodeKind::Print, start, {unknown}));
  }
  const bool shares_context = at_context() ? at("with") : tag == "include" || tag == "extends";
  if (at_context()) next_ += 2;
  const Node* whole = make(NodeKind::Body, start, effects);
  if (!is_optional) tree_.loads.push_back({whole, loaded, shares_context});
  return whole;
}

Parser::Nodes Parser::signature() {
  Nodes parameters;
  expect("(");
  while (!accept(")")) {
    if (!parameters.empty() && !accept(",")) fail_expecting("`,` or `)`");
    const Node* variable = name();
    if (accept(":")) skip_type();
    const Node* fallback = accept("=") ? expression() : nullptr;
    if (fallback == nullptr && !parameters.empty() && parameters.back()->children[0] != nullptr) {
      fail(variable->span,
           fmt::format("parameter `{}` needs a default, as the one before it has one", variable->name()));
    }
    Node* parameter = make_named(NodeKind::Keyword, variable->span, variable->name(), {fallback});
    parameter->span = variable->span;
    parameters.push_back(parameter);
  }
  return parameters;
}

// Some environments let a parameter have a type: `rows: List[Dict[str, int]]`.
void Parser::skip_type() {
  const Nesting nesting(*this);
  expect(TokenKind::Name, "a type");
  if (!accept("[")) return;
  for (bool first = true; !accept("]"); first = false) {
    if (!first) expect(",");
    skip_type();
  }
}

const Node* Parser::target(bool allows_attribute) {
  const Span start = span_of(peek());
  Nodes items;
  bool is_tuple = false;
  do {
    if (is_tuple && at(TokenKind::TagClose)) break;
    const Node* item = primary();
    if (!is_assignable(*item)) fail(item->span, "only a name can be assigned to");
    if (allows_attribute && accept(".")) {
      item = make_named(NodeKind::Attribute, item->span, expect(TokenKind::Name, "a name").text, {item});
    }
    items.push_back(item);
    is_tuple = is_tuple || at(",");
  } while (accept(","));
  return is_tuple ? make(NodeKind::Tuple, start, items) : items[0];
}

const Node* Parser::name() {
  const Token& token = expect(TokenKind::Name, "a name");
  return make_named(NodeKind::Name, span_of(token), token.text);
}

}  // namespace pipelint::jinja
