// Jinja's syntax tree.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/finding.h"
#include "lang/jinja/value.h"

namespace pipelint::jinja {

// The comments list the children; those in brackets may be null. Statements that only combine
// others are written as those: a macro is the Set of a Macro, a filter block the Print of a Filter.
enum class NodeKind : uint8_t {
  Body,      // statements
  Data,      // constant: the text
  Print,     // value
  If,        // condition, body, condition, body..., and a last body after `else`
  For,       // target, items, [condition], body, [body after `else`]
  Set,       // target, value
  With,      // a Tuple of targets, a Tuple of values, body
  Do,        // value
  Break,     //
  Continue,  //

  Constant,     // constant
  Name,         // constant: the name
  List,         // items
  Tuple,        // items
  Dict,         // key, value, key, value...
  Attribute,    // owner; constant: the name
  Item,         // owner, key
  Slice,        // owner, [start], [stop], [step]
  Call,         // callee, arguments
  Filter,       // value, arguments; constant: the name
  Test,         // value, arguments; constant: the name
  Not,          // value
  And,          // left, right
  Or,           // left, right
  Binary,       // left, right; op. A sign is an operation on 0.
  Compare,      // value, Operands
  Concat,       // values
  Conditional,  // condition, value, [other value]
  Capture,      // body
  Macro,        // body, parameters as Keywords; constant: the name; span: that of the name

  Operand,       // value; op
  Keyword,       // [value]; constant: the name; span: that of the name
  Spread,        // value, after `*`
  SpreadByName,  // value, after `**`
};

enum class Operator : uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  FloorDivide,
  Modulo,
  Power,
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  In,
  NotIn,
};

struct Node {
  NodeKind kind = NodeKind::Body;
  Operator op = Operator::Add;
  bool takes_extras = false;  // of a Macro: it reads `varargs` or `kwargs`
  bool is_joined = false;     // of a Constant: it is written as several strings in a row
  Span span;
  std::span<const Node* const> children;
  Value constant;
  Hash hash = 0;  // of the name

  std::string_view name() const { return constant.bytes(); }
  const Node& operator[](size_t index) const { return *children[index]; }
};

// An `include`, `extends`, `import` or `from` whose template must exist.
struct Load {
  const Node* statement = nullptr;  // the Body that stands for the tag
  const Node* name = nullptr;
  bool shares_context = true;
};

// It points into the text that it was parsed from.
struct Template {
  Arena arena;
  const Node* body = nullptr;  // null after an error, or when it is nested too deeply
  std::optional<SyntaxError> error;
  std::optional<Unseen> unseen;
  std::vector<Load> loads;

  // The first filter or test that does not exist and stands outside any condition. Jinja parses
  // such a template, but refuses to compile it.
  std::optional<SyntaxError> compile_error;
};

}  // namespace pipelint::jinja
