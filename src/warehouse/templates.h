// The variables that schedulers and migration tools put into a script before it runs.
#pragma once

#include <string>

#include "base/hash.h"
#include "base/mapped_text.h"

namespace pipelint::warehouse {

// By name, or by owner and name: "params.table".
using TemplateValues = StringMap<std::string>;

// Jinja's expressions and `${{ x }}` become their value, or kHole. Each of Jinja's statements is a hole.
MappedText expand_in_command(const MappedText& text, const TemplateValues& values);

// Likewise for Jinja, `${x}`, `<% x %>` and `&x`, but with SQL's holes. kHole becomes one too.
MappedText expand_in_sql(const MappedText& text, const TemplateValues& values);

}  // namespace pipelint::warehouse
