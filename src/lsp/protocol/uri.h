// Converts between `file:` URIs and paths.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "platform/native_path.h"

namespace pipelint::lsp {

// The absolute path of a `file:` URI. Nothing for another scheme, or for another machine unless on Windows.
// A drive letter keeps the case that the client gave it.
std::optional<std::string> uri_to_path(std::string_view uri,
                                       platform::PathStyle style = platform::kPathStyle);

std::string path_to_uri(std::string_view absolute_path, platform::PathStyle style = platform::kPathStyle);

}  // namespace pipelint::lsp
