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

// Some clients write a drive as the host, or a host in the path.
std::string windows_path(const std::string& host, const std::string& path) {
  if (host.ends_with(':')) return host + path;
  if (!host.empty()) return "//" + host + path;
  if (path.starts_with("//")) return path;
  return path.substr(1) + "/";  // so that a bare `C:` is the drive's own folder
}

}  // namespace

std::optional<std::string> uri_to_path(std::string_view uri, platform::PathStyle style) {
  if (!equals_ignoring_case(uri.substr(0, 6), "file:/")) return std::nullopt;
  uri.remove_prefix(5);
  std::string host;
  if (uri.starts_with("//")) {
    const size_t slash = uri.find('/', 2);
    if (slash == std::string_view::npos) return std::nullopt;
    host = percent_decoded(uri.substr(2, slash - 2));
    uri.remove_prefix(slash);
  }
  if (host == "localhost") host.clear();
  std::string path = percent_decoded(uri);
  if (style == platform::PathStyle::Windows) {
    path = platform::from_native(windows_path(host, path), style);
  } else if (!host.empty()) {
    return std::nullopt;
  }
  if (!path.starts_with('/') || has_item(path, '\0')) return std::nullopt;
  return paths::join("/", path);
}

std::string path_to_uri(std::string_view absolute_path, platform::PathStyle style) {
  const std::string native = platform::to_native(absolute_path, style);
  const bool has_host = style == platform::PathStyle::Windows && native.starts_with("//");
  std::string uri = has_host ? "file:" : "file://";
  for (const char c : has_host ? std::string_view(native) : absolute_path) {
    if (is_word_char(c) || c == '/' || c == '.' || c == '-' || c == '~') {
      uri += c;
    } else {
      uri += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return uri;
}

}  // namespace pipelint::lsp
