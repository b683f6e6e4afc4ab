// What a call could still have done when its evaluation is given up.
#pragma once

#include "lang/python/eval/machine.h"

namespace pipelint::python::eval {

struct Effects {
  std::vector<Value> containers;
  std::vector<std::pair<Dict*, std::string_view>> assigned_globals;
};

// Nothing if it can reach an object, one of the host's functions, or code that cannot be followed.
std::optional<Effects> find_effects(Machine& m, const Function& function, const Call& call);

// Makes unknown all that it may have changed.
void forget(Machine& m, const Effects& effects, Span span);

}  // namespace pipelint::python::eval
