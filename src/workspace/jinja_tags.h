// Finds the Jinja tags of a text without parsing it.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "base/source.h"

namespace pipelint {

// The `{{ }}` or `{% %}` tag that the offset lies inside, or no span. It needs no parse, so it serves
// half-typed text too, where a tag that is not closed reaches to the end.
Span jinja_tag_at(const SourceFile& file, size_t offset);

// Where each such tag starts and ends. Comments are none.
std::vector<std::pair<size_t, size_t>> jinja_tags_in(std::string_view text);

}  // namespace pipelint
