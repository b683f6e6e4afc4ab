#include "report/manual.h"

#include <fmt/core.h>

#include "base/text.h"

namespace pipelint::report {

std::string rule_summary(const rules::Rule& rule) {
  const std::string_view body = trim(std::string_view(rule.manual).substr(rule.manual.find('\n') + 1));
  return replace_all(body.substr(0, body.find("\n\n")), "\n", " ");
}

std::string render_manual(const rules::Rule& rule, Painter painter) {
  std::string text;
  bool in_code = false;
  for (const std::string_view raw : split(trim(rule.manual), '\n')) {
    const std::string line = printable(raw);
    if (line.starts_with("```")) {
      in_code = !in_code;
      const std::vector<std::string_view> quoted = split(line, '"');
      if (quoted.size() == 3) text += painter.frame(fmt::format("  {}:", quoted[1])) + "\n";
    } else if (in_code) {
      text += line.empty() ? "\n" : "    " + line + "\n";
    } else {
      text += (line.starts_with('#') ? painter.bold(line) : line) + "\n";
    }
  }
  return text;
}

std::string render_rule_list(const std::vector<rules::Rule>& rules, Painter painter) {
  size_t width = 0;
  for (const rules::Rule& rule : rules) width = std::max(width, rule.name.size());
  std::string text;
  for (const rules::Rule& rule : rules) {
    text +=
        painter.bold(fmt::format("{:{}}", rule.name, width)) + "  " + printable(rule_summary(rule)) + "\n";
  }
  return text;
}

}  // namespace pipelint::report
