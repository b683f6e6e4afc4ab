#include "platform/native_path.h"

#include <algorithm>

namespace pipelint::platform {
namespace {

constexpr std::string_view kShares = "/UNC/";

char lowered(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

bool starts_with_letter_and_colon(std::string_view text) {
  return text.size() >= 2 && lowered(text[0]) >= 'a' && lowered(text[0]) <= 'z' && text[1] == ':';
}

// "/C:" or "/UNC/host/share"; else empty.
std::string_view drive_of(std::string_view path) {
  if (path.starts_with(kShares)) {
    const size_t host_end = path.find('/', kShares.size());
    return host_end == std::string_view::npos ? "" : path.substr(0, path.find('/', host_end + 1));
  }
  const std::string_view first = path.substr(0, path.find('/', 1));
  return first.size() == 3 && first[0] == '/' && starts_with_letter_and_colon(first.substr(1)) ? first : "";
}

}  // namespace

std::string from_native(std::string_view path, PathStyle style) {
  std::string text(path);
  if (style == PathStyle::Posix) return text;
  std::replace(text.begin(), text.end(), '\\', '/');
  if (text.starts_with("//?/")) return text.substr(3);
  if (text.starts_with("//")) return std::string(kShares).append(text, 2);
  if (starts_with_letter_and_colon(text) && text[2] == '/') return "/" + text;
  if (text.starts_with('/')) text[0] = '\\';
  return text;
}

std::string to_native(std::string_view path, PathStyle style) {
  const std::string_view drive = style == PathStyle::Windows ? drive_of(path) : "";
  if (drive.empty()) return std::string(path);
  if (drive.starts_with(kShares)) return std::string("//").append(path.substr(kShares.size()));
  return std::string(path.substr(1)).append(path == drive ? "/" : "");
}

bool share_drive(std::string_view a, std::string_view b, PathStyle style) {
  return style == PathStyle::Posix || std::ranges::equal(drive_of(a), drive_of(b), {}, lowered, lowered);
}

std::optional<std::string> to_extended(std::string_view path) {
  const std::string_view drive = drive_of(path);
  std::string_view rest = path.substr(drive.size());
  if (drive.empty() || rest.find_first_of("\\:") != std::string_view::npos) return std::nullopt;
  std::string names;
  while (!rest.empty()) {
    const std::string_view step = rest.substr(0, rest.find('/', 1));  // a slash and a name
    rest.remove_prefix(step.size());
    if (step == "/..") {
      names.erase(std::min(names.rfind('/'), names.size()));
    } else if (step != "/" && step != "/.") {
      names += step;
    }
  }
  std::string extended = std::string("//?").append(drive).append(names.empty() ? "/" : names);
  std::replace(extended.begin(), extended.end(), '/', '\\');
  return extended;
}

}  // namespace pipelint::platform
