// The six kinds of a platform team's tickets, and the rules that prevent each.
#pragma once

#include <string>
#include <string_view>

namespace pipelint::tickets {

// The category itself, in lower case, if it is none of the six; "(no category)" if it is empty.
std::string bucket_of_category(std::string_view category);

// Empty for a rule that prevents no ticket.
std::string_view bucket_of_rule(std::string_view rule);

}  // namespace pipelint::tickets
