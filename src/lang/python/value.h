// The values of the Python interpreter.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/hole.h"
#include "base/span.h"
#include "lang/python/ast.h"
#include "lang/python/guard.h"

// Values live in their interpreter's heap and die with it: copy out what a model keeps.
namespace pipelint::python {

enum class Kind : uint8_t {
  Absent,  // no value at all: one alternative of a name, key or keyword that only some paths set
  None,
  Bool,
  Int,
  Float,
  Str,
  Bytes,
  Unknown,   // as<Unknown>()
  External,  // a dotted name from outside the repository that nobody gave a meaning: as<Unknown>()
  Choice,    // as<Choice>()
  List,      // this and the next five: as<Sequence>()
  Tuple,
  Set,
  Range,
  View,      // dict.keys(), .values() and .items()
  Iterator,  // a generator, map(), zip() and the like
  Dict,      // as<Dict>()
  Function,  // as<Function>()
  Builtin,   // any other callable or library object: a bound method, functools.partial(), a file
  Class,     // as<Class>()
  Instance,  // as<Instance>()
  Module,    // as<Module>()
  Time,      // as<Time>()
  Path,      // a pathlib path: path_text()
  Host,      // host<T>()
};

// What a value points to.
struct Object {
  Object() = default;
  Object(const Object&) = default;
  Object& operator=(const Object&) = default;
  virtual ~Object() = default;

  // Gives a deferred object its contents. Value::object() calls it, so no other code meets one that is empty.
  virtual void fill() {}

  Guard born;           // the paths on which it exists
  uint32_t serial = 0;  // in order of creation
  bool escaped = false;
  bool is_deferred = false;
};

class Value {
 public:
  Value() = default;  // Absent
  Value(Kind kind, Object* object, Span origin) : origin(origin), kind_(kind), object_(object) {}
  static Value none(Span origin = {});
  static Value boolean(bool truth, Span origin = {});
  static Value integer(int64_t number, Span origin = {});
  static Value real(double number, Span origin = {});
  // Does not copy: for literals and text that the heap owns. Interpreter::string() copies.
  static Value borrowed(std::string_view text, Span origin = {}, Kind kind = Kind::Str);

  Kind kind() const { return kind_; }
  bool is(Kind kind) const { return kind_ == kind; }
  bool is_sequence() const { return kind_ >= Kind::List && kind_ <= Kind::Iterator; }
  bool is_unknown() const { return kind_ == Kind::Unknown || kind_ == Kind::External; }
  // One definite value, though a container may hold unknown ones.
  bool is_known() const { return !is_unknown() && kind_ != Kind::Choice && kind_ != Kind::Absent; }

  // The builtin or host value inside an instance (a `str` enum's member, a NamedTuple, a subclass of
  // a host's class), or else the value itself. All the accessors below but as() look through it.
  Value native() const;

  std::optional<std::string_view> text() const;  // of a Str
  std::optional<std::string_view> bytes() const;
  std::optional<std::string_view> path_text() const;  // of a Str or Path
  std::optional<bool> as_bool() const;                // of a Bool
  std::optional<int64_t> as_int() const;              // of an Int or Bool
  std::optional<double> as_number() const;            // of an Int, Bool or Float

  Object* object() const;  // null for scalars

  template <class T>
  T* as() const {
    return dynamic_cast<T*>(object());
  }

  template <class T>
  T* host() const {
    return native().as<T>();
  }

  // Python's `is`, with equal scalars counted as one.
  bool same_as(const Value& other) const;

  Value at(Span place) const;  // the same value with another origin

  // The literal or expression that made it. Assignments, calls and containers pass it on unchanged.
  Span origin;

 private:
  Kind kind_ = Kind::Absent;
  uint32_t size_ = 0;
  union {
    int64_t integer_ = 0;
    double real_;
    const char* characters_;
    Object* object_;
  };
};

// "str", "list", "timedelta", a class's name; empty when it is not known.
std::string type_name(const Value& value);

struct Unknown : Object {
  // The first cause, passed on to all that is computed from it.
  std::string_view reason;  // "the environment variable `ENV`", "the result of `requests.get()`"
  Span cause;

  // The way to it from an external name: "requests.get", "boto3.client().list_objects". Else empty.
  std::string_view trail;

  bool is_text = false;      // surely a str
  bool is_path = false;      // surely a Path
  std::string_view pattern;  // of such a str or Path, with kHole for each part that is not known
  Span clock;                // where the clock was read, if it derives from that
};

struct Alternative {
  Value value;
  Guard guard;
};

// Two or more values, none of them a Choice, whose guards exclude each other.
struct Choice : Object {
  std::vector<Alternative> alternatives;
};

struct Sequence : Object {
  std::vector<Alternative> items;  // an item's guard is "always" unless only some paths added it
  bool complete = true;            // false: there may be more items, anywhere among these
  Value gap;                       // the Unknown that made it incomplete
};

struct DictEntry {
  Value key;    // of a keyword that went into **kwargs, the origin is the keyword's name
  Value value;  // a Choice with an Absent alternative if only some paths have the key
};

// Also holds the attributes of modules, classes, instances and functions.
struct Dict : Object {
  std::vector<DictEntry> entries;  // in insertion order; a deleted one stays, with an Absent value
  bool complete = true;            // false: there may be more keys
  Value gap;                       // the Unknown that made it incomplete
  Value default_factory;           // of a defaultdict

  // The stored value, for all paths; Absent if there is none. Interpreter::entries() narrows.
  Value find(std::string_view key) const;

  std::unordered_multimap<uint64_t, uint32_t> index;  // by the key's hash, once there are many
};

struct Module : Object {
  std::string name;
  SyntaxTreePtr tree;                // null for a namespace package
  std::vector<std::string> folders;  // of a package
  Dict* globals = nullptr;
  bool is_finished = false;        // its code ran to the end
  bool has_foreign_names = false;  // from an `import *` that cannot be followed
};

struct Parameter {
  std::string_view name;
  ParameterKind kind = ParameterKind::Ordinary;
  Value default_value;  // Absent if there is none
  Span span;
};

struct Scope;
struct Class;

struct Function : Object {
  const Node* node = nullptr;  // a Function or Lambda
  std::string_view name;       // __name__, which functools.wraps changes
  std::vector<Parameter> parameters;
  Value wrapped;  // set by functools.wraps; inspect.signature() follows it
  Dict* attributes = nullptr;
  Scope* closure = nullptr;
  const Module* module = nullptr;
  Class* owner = nullptr;  // the class whose body defines it
};

struct Class : Object {
  std::string_view name;
  const Node* node = nullptr;  // null for a builtin exception or a namedtuple()
  std::vector<Value> mro;      // itself first; each is a Class, Host, External, Unknown or Builtin
  Dict* attributes = nullptr;
};

struct Instance : Object {
  Class* type = nullptr;
  Dict* attributes = nullptr;
  Value native;  // see Value::native()
};

// A value of datetime, pendulum or dateutil.
// How a moment follows the clock.
struct Drift {
  double seconds = 0;  // after the present, or after the last midnight
  bool from_midnight = false;
};

struct Time : Object {
  enum class Type : uint8_t { Date, DateTime, Duration, RelativeDelta, TimeOfDay, Zone };
  Type type = Type::DateTime;
  std::optional<int64_t> microseconds;  // a duration's length, or wall-clock time since 1970
  bool has_zone = false;
  std::string_view zone;       // its name, if that is known: "UTC"
  Span clock;                  // where the clock was read, if it derives from that: `datetime.now()`
  std::optional<Drift> drift;  // if that is known
};

struct Argument {
  Value value;            // from `**`, it may be a Choice with an Absent alternative
  Span span;              // the expression in this call; from `*` or `**`, the value's origin
  std::string_view name;  // of a keyword
  Span name_span;         // where that name was first written, even if it came through **kwargs
};

struct Call {
  Span span;
  Span callee;  // the last name of what is called: `expand` in `a.b.expand(...)`
  std::vector<Argument> positional;
  std::vector<Argument> keywords;
  bool more_positional = false;  // a `*` of something unknown follows those listed
  bool more_keywords = false;    // there is a `**` of something unknown or incomplete
  bool is_decorator = false;     // `@callee` on the one argument

  const Argument* keyword(std::string_view name) const;
  const Argument* find(size_t position, std::string_view name) const;  // given either way
};

}  // namespace pipelint::python
