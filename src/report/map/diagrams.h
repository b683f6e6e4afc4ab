// The map as text for other programs to lay out, with a box around each domain.
#pragma once

#include <string>

#include "report/map/map.h"

namespace pipelint::report {

std::string render_mermaid(const Map& map);
std::string render_dot(const Map& map);

// In quotes, and safe from being read as markup.
std::string mermaid_label(std::string_view text);

}  // namespace pipelint::report
