// The opening of a pull request's Markdown: what the change does.
#pragma once

#include <string>

#include "engine/analysis.h"

namespace pipelint {
class OwnerMap;
}

namespace pipelint::report {

// Empty if it does nothing that pipelint can see. The analysis must have a base.
std::string render_change(const Analysis& analysis, const OwnerMap& owners, size_t longest);

}  // namespace pipelint::report
