// Parses Python files.
#pragma once

#include <string_view>

#include "lang/python/ast.h"

namespace pipelint {
class Inputs;
}

namespace pipelint::python {

// Tests compare the two readers, each alone. The quick one gives no root where it would leave the file to the
// library.
enum class Reading { Either, Quick, Library };

SyntaxTree parse(SourcePtr source, Reading reading = Reading::Either);

// The same as a unit, so that a module is parsed once. Null when there is no such file.
SyntaxTreePtr parse_file(Inputs& inputs, std::string_view path);

}  // namespace pipelint::python
