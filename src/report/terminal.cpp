#include "report/terminal.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/utf8.h"

namespace pipelint::report {
namespace {

bool within(char32_t code, char32_t low, char32_t high) { return low <= code && code <= high; }

bool is_control(char32_t code) {
  return within(code, 0x7f, 0x9f) || within(code, 0x2028, 0x202e) || within(code, 0x2066, 0x2069);
}

// wcwidth() would need a UTF-8 locale, which a CI machine often lacks.
size_t cells(char32_t code) {
  if (within(code, 0x300, 0x36f) || within(code, 0x200b, 0x200f) || within(code, 0xfe00, 0xfe0f)) return 0;
  const bool wide = within(code, 0x1100, 0x115f) || within(code, 0x2e80, 0xa4cf) ||
                    within(code, 0xac00, 0xd7a3) || within(code, 0xf900, 0xfaff) ||
                    within(code, 0xff00, 0xff60) || within(code, 0x1f300, 0x1faff) ||
                    within(code, 0x20000, 0x3fffd);
  return wide ? 2 : 1;
}

}  // namespace

std::string printable(std::string_view text) {
  constexpr char32_t kControlPictures = 0x2400;
  std::string result;
  for (size_t at = 0; at < text.size();) {
    char32_t code = next_code_point(text, at);
    if (code == '\t') {
      result += "    ";
      continue;
    }
    if (code < 0x20) code += kControlPictures;
    append_utf8(result, is_control(code) ? 0xfffd : code);
  }
  // GitHub's and Azure's runners obey these anywhere in a line.
  return replace_all(replace_all(result, "##[", "## ["), "##vso[", "## vso[");
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  for (size_t at = 0; at < text.size();) width += cells(next_code_point(text, at));
  return width;
}

std::string Painter::severity(Severity severity, std::string_view text) const {
  if (severity == Severity::Error) return paint("1;31", text);
  return paint(severity == Severity::Warning ? "1;33" : "1;36", text);
}

std::string Painter::paint(std::string_view code, std::string_view text) const {
  return enabled ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

}  // namespace pipelint::report
