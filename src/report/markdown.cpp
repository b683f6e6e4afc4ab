#include <fmt/core.h>

#include "base/text.h"
#include "report/markdown_text.h"
#include "report/report.h"
#include "report/summary.h"

namespace pipelint::report {
namespace {

// GitHub refuses a comment of more than 65,536 characters.
constexpr size_t kLongestSummary = 60'000;

std::string location(Span span, const Report& report, Places& places) {
  return markdown_code(
      fmt::format("{}:{}", report.folders.from_root(span.file), places.range(span).begin.line));
}

void add_table(std::string& text, std::string_view header, const std::vector<std::string>& rows) {
  if (rows.empty()) return;
  text += fmt::format("\n| {} |\n|", header);
  for (size_t column = split(header, '|').size(); column > 0; --column) text += " --- |";
  text += "\n";
  size_t shown = 0;
  for (; shown < rows.size() && text.size() + rows[shown].size() < kLongestSummary; ++shown)
    text += "| " + rows[shown] + " |\n";
  if (shown < rows.size())
    text += fmt::format("\n{} did not fit; run `pipelint check` for all.\n",
                        count_of(rows.size() - shown, "more row"));
}

std::vector<std::string> finding_rows(const Report& report, Places& places) {
  std::vector<const Finding*> findings = report.listed();
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding* a, const Finding* b) { return a->severity > b->severity; });
  std::vector<std::string> rows;
  rows.reserve(findings.size());
  for (const Finding* finding : findings) {
    rows.push_back(join({std::string(severity_name(finding->severity)), markdown_code(finding->rule),
                         location(finding->span, report, places), markdown_message(finding->message),
                         markdown_message(finding->help)},
                        " | "));
  }
  return rows;
}

std::vector<std::string> unseen_rows(const Report& report, Places& places) {
  std::vector<std::string> rows;
  rows.reserve(report.analysis.unseen.size());
  for (const Unseen& place : report.analysis.unseen)
    rows.push_back(location(place.span, report, places) + " | " + markdown_message(place.reason));
  return rows;
}

}  // namespace

std::string render_markdown(const Report& report) {
  Places places(report.analysis);
  std::string text = "## pipelint\n";
  text += "\n" + join(summarize(report), " ") + "\n";
  add_table(text, "Severity | Rule | Where | Finding | What to do", finding_rows(report, places));
  if (report.verbose) add_table(text, "Not seen | Why", unseen_rows(report, places));
  return text;
}

}  // namespace pipelint::report
