#include "report/report.h"

#include "engine/rule_selection.h"
#include "report/terminal.h"

namespace pipelint::report {

std::vector<const Finding*> Report::listed() const {
  std::vector<const Finding*> findings;
  for (const Finding& finding : analysis.findings) {
    if (verbose || finding.severity != Severity::Note || is_asked_for(finding.rule, request))
      findings.push_back(&finding);
  }
  return findings;
}

std::string message_with_help(const Finding& finding) {
  return printable(finding.message) + (finding.help.empty() ? "" : "\nhelp: " + printable(finding.help));
}

const std::vector<Format>& formats() {
  static const std::vector<Format> all = {
      {"text", render_text},         {"concise", render_concise}, {"json", render_json},
      {"sarif", render_sarif},       {"github", render_github},   {"gitlab", render_gitlab},
      {"markdown", render_markdown},
  };
  return all;
}

}  // namespace pipelint::report
