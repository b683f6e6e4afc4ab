#include "lang/hcl/hcl.h"

#include <tree_sitter/api.h>

#include <algorithm>
#include <memory>

#include "base/limits.h"
#include "base/text.h"

extern "C" const TSLanguage* tree_sitter_hcl();

namespace pipelint::hcl {
namespace {

using Kind = Expr::Kind;
using Nodes = std::vector<TSNode>;

std::string_view type_of(TSNode node) { return ts_node_type(node); }

// The named ones, but for comments.
Nodes children_of(TSNode node) {
  Nodes children;
  TSTreeCursor cursor = ts_tree_cursor_new(node);
  for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
       more = ts_tree_cursor_goto_next_sibling(&cursor)) {
    const TSNode child = ts_tree_cursor_current_node(&cursor);
    if (ts_node_is_named(child) && type_of(child) != "comment") children.push_back(child);
  }
  ts_tree_cursor_delete(&cursor);
  return children;
}

struct TooDeep {};

void check_depth(size_t depth) {
  if (depth > limits::kNestingDepth) throw TooDeep();
}

class Lowering {
 public:
  explicit Lowering(const SourceFile& source) : source_(source) {}

  void fill(Block& block, TSNode parent, size_t depth) const {
    check_depth(depth);
    for (const TSNode node : children_of(parent)) {
      const std::string_view type = type_of(node);
      if (type == "body") {
        fill(block, node, depth + 1);
      } else if (type == "block") {
        fill(block.blocks.emplace_back(header_of(node)), node, depth + 1);
      } else if (type == "attribute") {
        const Nodes parts = children_of(node);
        block.attributes.push_back({text_of(parts.front()), span_of(node), lower(parts.back(), depth)});
      }
    }
  }

 private:
  Span span_of(TSNode node) const { return source_.span(ts_node_start_byte(node), ts_node_end_byte(node)); }
  std::string text_of(TSNode node) const { return std::string(source_.slice(span_of(node))); }

  Block header_of(TSNode node) const {
    const Nodes parts = children_of(node);
    Block block{.type = text_of(parts[0]), .span = span_of(parts[0])};
    for (size_t index = 1; index < parts.size() && type_of(parts[index]) != "block_start"; ++index) {
      block.labels.push_back(replace_all(text_of(parts[index]), "\"", ""));
      block.span.end = ts_node_end_byte(parts[index]);
    }
    return block;
  }

  Expr lower(TSNode node, size_t depth) const {
    const std::string_view type = type_of(node);
    const Span span = span_of(node);
    check_depth(depth);
    if (is_one_of(type, {"expression", "literal_value", "collection_value", "template_expr"})) {
      return lower_term(node, depth + 1);
    }
    if (type == "numeric_lit" || type == "bool_lit") return {Kind::Literal, span, text_of(node)};
    if (type == "null_lit") return {Kind::Null, span};
    if (type == "variable_expr") return {Kind::Variable, span, text_of(node)};
    if (is_one_of(type, {"string_lit", "quoted_template", "heredoc_template"}))
      return lower_template(node, depth);
    Expr result{type == "tuple"           ? Kind::List
                : type == "object"        ? Kind::Object
                : type == "function_call" ? Kind::Call
                : type == "conditional"   ? Kind::Conditional
                                          : Kind::Unknown,
                span};
    if (result.kind == Kind::Call) result.text = text_of(ts_node_named_child(node, 0));
    if (result.kind != Kind::Unknown) add_items(result, node, depth);
    return result;
  }

  void add_items(Expr& parent, TSNode node, size_t depth) const {
    for (const TSNode child : children_of(node)) {
      if (type_of(child) == "expression") parent.items.push_back(lower(child, depth + 1));
      if (is_one_of(type_of(child), {"object_elem", "function_arguments"})) add_items(parent, child, depth);
    }
  }

  // A value, then the attributes and indexes that follow it.
  Expr lower_term(TSNode node, size_t depth) const {
    const Nodes parts = children_of(node);
    if (parts.empty()) return {Kind::Unknown, span_of(node)};
    Expr result = lower(parts[0], depth + parts.size());
    for (size_t index = 1; index < parts.size(); ++index) {
      Expr member{Kind::Member, {source_.id, result.span.begin, ts_node_end_byte(parts[index])}};
      member.items.push_back(std::move(result));
      member.items.push_back(lower_selector(parts[index], depth + parts.size()));
      result = std::move(member);
    }
    return result;
  }

  Expr lower_selector(TSNode node, size_t depth) const {
    const TSNode inner = ts_node_named_child(node, 0);
    if (type_of(node) == "get_attr") return {Kind::Text, span_of(inner), text_of(inner)};
    if (type_of(node) == "index" && type_of(inner) == "new_index") return lower_term(inner, depth);
    return {Kind::Unknown, span_of(node)};
  }

  // The text is all that lies between the interpolations: the grammar's own pieces leave blanks out.
  Expr lower_template(TSNode node, size_t depth) const {
    const Nodes parts = children_of(node);
    const bool is_heredoc = type_of(node) == "heredoc_template";
    Expr result{Kind::Template, span_of(node)};
    size_t from = ts_node_end_byte(parts[is_heredoc ? 1 : 0]);
    for (const TSNode part : parts) {
      if (!is_one_of(type_of(part), {"template_interpolation", "template_directive"})) continue;
      const size_t start = source_.text.find_first_of("$%", ts_node_start_byte(part));
      add_text(result, from, start, is_heredoc);
      Expr inside;
      if (type_of(part) == "template_interpolation") add_items(inside, part, depth);
      result.items.push_back(inside.items.empty() ? Expr{Kind::Unknown, span_of(part)}
                                                  : std::move(inside.items[0]));
      from = ts_node_end_byte(part);
    }
    const size_t closer = is_heredoc ? trim(text_of(parts.back())).size() : 1;
    add_text(result, from, ts_node_end_byte(node) - closer, is_heredoc);
    return result;
  }

  void add_text(Expr& parent, size_t begin, size_t end, bool is_heredoc) const {
    const std::string_view text = source_.text;
    const auto add = [&](size_t from, size_t to, std::string_view value) {
      if (to > from) parent.items.push_back({Kind::Text, source_.span(from, to), std::string(value)});
    };
    for (size_t at = begin; at + 1 < end; ++at) {
      const bool is_escape = text[at] == '\\' && !is_heredoc;
      if (!is_escape && text.substr(at, 3) != "$${" && text.substr(at, 3) != "%%{") continue;
      add(begin, at, text.substr(begin, at - begin));
      const std::string_view next = text.substr(at + 1, 1);
      add(at, at + 2, next == "n" ? "\n" : is_one_of(next, {"t", "r"}) ? " " : next);
      begin = ++at + 1;
    }
    if (end > begin) add(begin, end, text.substr(begin, end - begin));
  }

  const SourceFile& source_;
};

// Null soon after an error, since tree-sitter's recovery can be slow and nothing reads its result.
TSTree* run_parser(std::string_view text) {
  const std::unique_ptr<TSParser, decltype(&ts_parser_delete)> parser(ts_parser_new(), ts_parser_delete);
  ts_parser_set_language(parser.get(), tree_sitter_hcl());
  const auto read = [](void* payload, uint32_t offset, TSPoint, uint32_t* length) {
    const std::string_view whole = *static_cast<std::string_view*>(payload);
    *length = static_cast<uint32_t>(whole.size() - std::min<size_t>(offset, whole.size()));
    return whole.data() + (whole.size() - *length);
  };
  return ts_parser_parse_with_options(parser.get(), nullptr, {&text, read, TSInputEncodingUTF8, nullptr},
                                      {nullptr, [](TSParseState* state) { return state->has_error; }});
}

}  // namespace

const Attribute* Block::attribute(std::string_view name) const {
  const auto found = std::find_if(attributes.begin(), attributes.end(),
                                  [&](const Attribute& candidate) { return candidate.name == name; });
  return found != attributes.end() ? &*found : nullptr;
}

const Block* Block::block(std::string_view block_type) const {
  const auto found = std::find_if(blocks.begin(), blocks.end(),
                                  [&](const Block& inner) { return inner.type == block_type; });
  return found != blocks.end() ? &*found : nullptr;
}

File parse(const SourceFile& source) {
  if (!source.problem.empty()) return {.unseen = Unseen{source.span(0, 0), "the file " + source.problem}};
  const std::unique_ptr<TSTree, decltype(&ts_tree_delete)> tree(run_parser(source.text), ts_tree_delete);
  if (!tree || ts_node_has_error(ts_tree_root_node(tree.get()))) {
    return {.unseen = Unseen{source.span(0, 0), "the file does not parse as HCL"}};
  }
  try {
    File file;
    Lowering(source).fill(file.root, ts_tree_root_node(tree.get()), 0);
    return file;
  } catch (const TooDeep&) {
    return {.unseen = Unseen{source.span(0, 0), "the file is nested too deeply"}};
  }
}

}  // namespace pipelint::hcl
