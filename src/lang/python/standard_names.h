// The attributes of Python's builtin types and of a few standard modules, from the generated attributes.txt.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace pipelint::python {

// How many positional arguments a method takes.
struct Arity {
  size_t fewest = 0;
  size_t most = SIZE_MAX;
};

using Attributes = std::map<std::string, Arity, std::less<>>;

// Those of "list", "builtins" or "os.path" that do not start with `_`, in any release. Null if it is not
// listed.
const Attributes* attributes_of(std::string_view owner);

// Whether every module can read the name.
bool is_builtin_name(std::string_view name);

}  // namespace pipelint::python
