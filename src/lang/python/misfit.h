// Tells why a call does not fit a function's parameters.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/finding.h"
#include "lang/python/value.h"

namespace pipelint::python {

// Who is called: a function, or a class through its constructor.
struct Called {
  std::string_view name;
  Span span;                          // of its definition
  std::vector<Parameter> parameters;  // without `self`
};

// The first thing for which Python would raise a TypeError. Only the number and the names of the arguments
// count, and a keyword that only some paths give is never at fault.
std::optional<Finding> find_misfit(const Called& called, const Call& call);

// "kitchen" for a place in kitchen.py or in kitchen/__init__.py. Subjects start with it.
std::string_view module_name_at(Span span);

}  // namespace pipelint::python
