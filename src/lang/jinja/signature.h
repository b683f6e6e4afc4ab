// Which arguments a macro takes.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "lang/jinja/ast.h"

namespace pipelint::jinja {

// Why Jinja refuses the call of a Macro node, in words that follow its name: "takes no argument `unit`".
// Empty when it does not. An argument that is left out is no fault: it is undefined.
std::string refusal_of(const Node& macro, size_t positional, std::span<const std::string> keywords);

// Where a Macro node has the parameter, counted from 0.
std::optional<size_t> parameter_position(const Node& macro, std::string_view name);

// The first place below the node where the name stands, or null.
const Node* find_name(const Node& node, std::string_view name);

}  // namespace pipelint::jinja
