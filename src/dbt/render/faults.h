// What goes wrong, or may, while dbt renders a piece of Jinja. The rules judge these.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/span.h"

namespace pipelint::dbt {

// Each `span` is where the fault is written, which may be in a macro. `is_certain`: no unknown condition
// guards it.

// A var() with no default, of a var that has no value.
struct AbsentVar {
  std::string name;
  Span span;
  bool is_certain = false;
};

// A call with arguments that the macro does not take.
struct RefusedCall {
  std::string macro;
  Span definition;  // the macro's name
  Span span;
  size_t positional = 0;
  std::vector<std::string> keywords;
  bool is_certain = false;
};

// A call by a name that no macro of the project or of an installed package has. It may be sound all the
// same, as that of a package which is not installed. The sound calls of dbt's own macros are left out.
struct OutsideCall {
  std::string package;  // empty when the name has no prefix
  std::string name;
  Span span;       // of the name, with its prefix
  Span name_span;  // without it; unset in a string of YAML or a hook
  size_t positional = 0;
  std::vector<std::string> keywords;
  bool is_certain = false;
  bool sees_macros = true;   // false in the values of YAML files, which dbt renders before it has any
  bool is_dispatch = false;  // adapter.dispatch() seeks `name` among the project's own macros
  bool is_inner = false;     // it is defined in a model, or inside another macro
};

struct Misuse {
  enum class Kind : uint8_t {
    NeededArgument,       // the macro `name` fails without its parameter `detail`
    BlankArgument,        // it prints nothing for it
    BuiltInArguments,     // `name` is ref, source or var, and `detail` what it makes of them
    PrintedMacro,         // and not called
    UncalledIncremental,  // `is_incremental` without brackets
    UnguardedQuery,       // the result of `name` is read while dbt parses
    EarlyRelation,        // the config `name` is built from the ref() or source() of `detail`
    EarlyThis,            // or from `this`
    EarlyCondition,       // it would be another if `detail` were as it is in a run
  };

  Kind kind = Kind::NeededArgument;
  std::string name;
  std::string detail;
  Span span;
  Span other;  // where the argument is used, the macro defined, the query made or the config set
  bool is_certain = false;
  bool joins_strings = false;  // two strings among the call's arguments have no comma between them

  bool is_omission() const { return kind == Kind::NeededArgument || kind == Kind::BlankArgument; }
};

struct JinjaFaults {
  std::vector<AbsentVar> absent_vars;
  std::vector<RefusedCall> refused_calls;
  std::vector<OutsideCall> outside_calls;
  std::vector<Misuse> misuses;

  bool empty() const {
    return absent_vars.empty() && refused_calls.empty() && outside_calls.empty() && misuses.empty();
  }
  void append(const JinjaFaults& more);
};

}  // namespace pipelint::dbt
