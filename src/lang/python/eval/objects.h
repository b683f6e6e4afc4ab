// The objects that only the interpreter looks into.
#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "lang/python/interpreter.h"

namespace pipelint::python {

struct Scope : Object {
  enum class Type : uint8_t { Module, Function, Class, Comprehension };
  Type type = Type::Function;
  Dict* names = nullptr;
  Scope* parent = nullptr;
  Module* module = nullptr;
  Class* defines = nullptr;                                      // of a class body
  std::vector<std::pair<std::string_view, Scope*>> outer_names;  // `global` and `nonlocal`
  std::vector<std::string_view> star_imports;                    // external modules
};

namespace eval {

// Every Unknown is one. It remembers what was asked of it, so that the same test gives the same guard.
struct Symbol : Unknown {
  std::optional<Guard> truth;
  std::vector<Alternative> equals;  // constants, and when it equals each
  std::vector<Value> hidden;        // the alternatives that it replaced; they escape when it is read
};

// An iterator whose code runs, to its end, when it is first read on a path.
struct Lazy : Sequence {
  std::function<void(const Value& self)> fill;
  Guard pending;
};

struct Field {
  std::string_view name;
  Value default_value;
  Value factory;
  bool in_init = true;
  bool keyword_only = false;
};

// Every Class is one.
struct ClassInfo : Class {
  enum class Flavor : uint8_t { Plain, Dataclass, NamedTuple, Enum };
  Flavor flavor = Flavor::Plain;
  std::vector<const Node*> annotations;  // the AnnotatedAssign statements of its body
  std::vector<Field> fields;
  std::string_view post_init = "__post_init__";  // the method that its generated constructor ends with
  std::vector<DictEntry> members;                // of an enum, by name and with aliases
};

struct Primitive;

// The rest are of Kind::Builtin.

struct Builtin : Object {
  const Primitive* primitive = nullptr;
};

struct Native : Object {
  NativeFunction body;
};

// A bound method or functools.partial.
struct Bound : Object {
  Value callee;
  Call given;
  bool is_method = true;
};

struct Descriptor : Object {
  enum class Type : uint8_t { Static, ClassMethod, Property, CachedProperty };
  Type type = Type::Static;
  Value function;
  Value setter;
};

struct Super : Object {
  const Class* after = nullptr;
  Value self;
};

// An object of the standard library. Its methods are the primitives named "TYPE.METHOD".
struct Handle : Object {
  std::string_view type;
  Value content;
  Call call;  // that made it
};

}  // namespace eval
}  // namespace pipelint::python
