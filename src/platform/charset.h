// Converts text in a legacy encoding to UTF-8, with the system's tables.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace pipelint::platform {

// `charset` is iconv's name, in lower case. Nothing if the system does not know it, or some bytes mean
// nothing in it.
std::optional<std::string> convert_to_utf8(std::string_view bytes, const std::string& charset);

}  // namespace pipelint::platform
