// What Python's scopes bind, and a walk over a function's body that keeps track of them. Nothing is
// evaluated.
#pragma once

#include <functional>
#include <string_view>
#include <unordered_map>

#include "lang/python/ast.h"

namespace pipelint::python {

struct Binding {
  size_t count = 0;
  const Node* statement = nullptr;  // if it is bound only once: the import, definition or plain assignment
  bool is_shared = false;           // an inner scope rebinds it, through `global` or `nonlocal`
  uint32_t unbound_until = 0;       // what the scope reads up to this offset, it reads before any binding
};

using Bindings = std::unordered_map<std::string_view, Binding>;

// Of a Function, Lambda or Class, or of a module's Block. A comprehension's names count as its scope's. What
// only `if TYPE_CHECKING` or `if __name__ == "__main__"` binds is left out.
Bindings bindings_of(const Node& scope);

// The first `def` of that name among a module's own statements, however else the name is bound; or null.
const Node* find_top_level_function(const Node& module, std::string_view name);

// Whether a function or class around the name binds it, or the module does.
bool is_bound_around(const Node& module, const Node& name);

// Where a node of a body stands.
struct Place {
  struct Locals {
    Bindings names;
    const Locals* outer = nullptr;
  };

  const Locals* locals = nullptr;
  const Node* parent = nullptr;
  bool is_sure = true;     // every call that raises nothing gets here
  bool in_try = false;     // that has a handler
  bool is_nested = false;  // in an inner function, lambda or class
  bool is_lazy = false;    // in a generator expression

  // Null for a name that comes from outside the function.
  const Binding* find(std::string_view name) const;
  // Whether the name is the function's own, and is read here before anything can have bound it.
  bool is_unbound(const Node& name) const;
};

// Visits each import and each expression that is read, after its parts. Annotations, and code that can never
// run, are left out.
void walk_body(const Node& function, const std::function<void(const Node&, const Place&)>& visit);

// Whether there is such a node in the function itself, rather than in one inside it.
bool has_own(const Node& function, const std::function<bool(const Node&)>& matches);

}  // namespace pipelint::python
