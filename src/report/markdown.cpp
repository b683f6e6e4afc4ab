#include <fmt/core.h>

#include <map>
#include <span>

#include "base/text.h"
#include "pipeline/owners/owner_map.h"
#include "report/change_markdown.h"
#include "report/markdown_text.h"
#include "report/report.h"
#include "report/summary.h"

namespace pipelint::report {
namespace {

// GitHub refuses a comment of more than 65,536 characters.
constexpr size_t kLongestSummary = 60'000;

std::string location_as_code(Span span, const Report& report, Places& places) {
  return markdown_code(
      fmt::format("{}:{}", report.folders.from_root(span.file), places.range(span).begin.line));
}

std::string owner_cell(std::vector<std::string> teams) {
  for (std::string& team : teams) team = markdown_code(team);
  if (teams.size() < 2) return join(teams, "");
  return teams.front() + ", with " + join({teams.begin() + 1, teams.end()}, ", ");
}

// Findings of one rule that lead back to one place, and are mended alike. The gravest come first.
std::vector<std::vector<const Finding*>> by_cause(std::vector<const Finding*> findings) {
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding* a, const Finding* b) { return a->severity > b->severity; });
  std::map<std::tuple<std::string_view, Severity, Span, std::string_view>, size_t> numbers;
  std::vector<std::vector<const Finding*>> causes;
  for (const Finding* finding : findings) {
    const Span cause = finding->related.empty() ? finding->span : finding->related.front().span;
    const auto [number, is_new] =
        numbers.try_emplace({finding->rule, finding->severity, cause, finding->help}, causes.size());
    if (is_new) causes.emplace_back();
    causes[number->second].push_back(finding);
  }
  return causes;
}

void add_once(std::vector<std::string>& items, std::string item) {
  if (!has_item(items, item)) items.push_back(std::move(item));
}

std::string cause_row(const std::vector<const Finding*>& findings, const Report& report, Places& places,
                      const OwnerMap& owners) {
  constexpr size_t kMostShown = 5;
  std::vector<std::string> locations;
  std::vector<std::string> messages;
  std::vector<std::string> teams;
  for (const Finding* finding : std::span(findings).first(std::min(findings.size(), kMostShown))) {
    add_once(locations, location_as_code(finding->span, report, places));
    add_once(messages, markdown_message(finding->message));
  }
  if (findings.size() > kMostShown)
    messages.push_back(fmt::format("and {} more", findings.size() - kMostShown));
  for (const Finding* finding : findings) {
    for (std::string& team : owners.teams_of(*finding)) add_once(teams, std::move(team));
  }
  const Finding& first = *findings.front();
  return join({std::string(severity_name(first.severity)), markdown_code(first.rule), join(locations, ", "),
               owner_cell(std::move(teams)), join(messages, "; "), markdown_message(first.help)},
              " | ");
}

std::vector<std::string> finding_rows(const Report& report, Places& places, const OwnerMap& owners) {
  std::vector<std::string> rows;
  for (const std::vector<const Finding*>& findings : by_cause(report.listed()))
    rows.push_back(cause_row(findings, report, places, owners));
  return rows;
}

std::vector<std::string> unseen_rows(const Report& report, Places& places) {
  std::vector<std::string> rows;
  rows.reserve(report.analysis.unseen.size());
  for (const Unseen& place : report.analysis.unseen)
    rows.push_back(location_as_code(place.span, report, places) + " | " + markdown_message(place.reason));
  return rows;
}

}  // namespace

std::string render_markdown(const Report& report) {
  Places places(report.analysis);
  const OwnerMap owners(report.analysis.pipeline);
  const std::string change =
      report.analysis.base ? render_change(report.analysis, owners, kLongestSummary / 3) : "";
  const std::vector<std::string> summary = summarize(report);
  if (report.analysis.base && change.empty() && report.listed().empty() && !report.verbose)
    return "**pipelint:** no model, column, task or schedule changes. " + summary.back() + "\n";
  std::string text = "## pipelint\n" + change + "\n" + join(summary, " ") + "\n";
  add_markdown_table(text, "Severity | Rule | Where | Owner | Finding | What to do",
                     finding_rows(report, places, owners), kLongestSummary);
  if (report.verbose)
    add_markdown_table(text, "Not seen | Why", unseen_rows(report, places), kLongestSummary);
  return text;
}

}  // namespace pipelint::report
