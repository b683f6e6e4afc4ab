#include "lsp/protocol/uri.h"

#include <fmt/core.h>

#include <charconv>

#include "base/path.h"
#include "base/text.h"

namespace pipelint::lsp {
namespace {

// A `%` that starts no escape stands for itself: some clients leave it unencoded.
std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view digits = text.substr(at + 1, 2);
    unsigned char byte = 0;
    const bool is_escape = text[at] == '%' && digits.size() == 2 &&
                           std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
    decoded += is_escape ? static_cast<char>(byte) : text[at];
    if (is_escape) at += 2;
  }
  return decoded;
}

}  // namespace

std::optional<std::string> uri_to_path(std::string_view uri) {
  if (!equals_ignoring_case(uri.substr(0, 6), "file:/")) return std::nullopt;
  uri.remove_prefix(5);
  if (uri.starts_with("//")) {
    const size_t slash = uri.find('/', 2);
    if (slash == std::string_view::npos || !is_one_of(uri.substr(2, slash - 2), {"", "localhost"}))
      return std::nullopt;
    uri.remove_prefix(slash);
  }
  const std::string path = percent_decoded(uri);
  if (has_item(path, '\0')) return std::nullopt;
  return paths::join("/", path);
}

std::string path_to_uri(std::string_view absolute_path) {
  std::string uri = "file://";
  for (const char c : absolute_path) {
    if (is_word_char(c) || c == '/' || c == '.' || c == '-' || c == '~') {
      uri += c;
    } else {
      uri += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return uri;
}

}  // namespace pipelint::lsp
