#include <fmt/core.h>

#include "base/text.h"
#include "report/report.h"
#include "report/summary.h"
#include "report/terminal.h"

namespace pipelint::report {
namespace {

std::string as_data(std::string_view text) { return replace_all(replace_all(text, "%", "%25"), "\n", "%0A"); }

std::string as_property(std::string_view text) {
  return replace_all(replace_all(as_data(printable(text)), ":", "%3A"), ",", "%2C");
}

std::string annotation(std::string_view level, std::string_view title, Span span, std::string_view body,
                       const Report& report, Places& places) {
  const Range range = places.range(span);
  // GitHub drops an annotation that has columns and several lines.
  const std::string columns = range.begin.line == range.end.line
                                  ? fmt::format(",col={},endColumn={}", range.begin.column, range.end.column)
                                  : "";
  return fmt::format("::{} title={},file={},line={},endLine={}{}::{}\n", level, as_property(title),
                     as_property(report.folders.from_root(span.file)), range.begin.line, range.end.line,
                     columns, as_data(body));
}

}  // namespace

std::string render_github(const Report& report) {
  Places places(report.analysis);
  std::string text;
  for (const Finding* finding : report.listed()) {
    std::string body = message_with_help(*finding);
    for (const Label& label : finding->related) {
      body += printable(fmt::format("{}:{}: {}", report.folders.from_root(label.span.file),
                                    places.range(label.span).begin.line, label.message))
                  .insert(0, "\nsee ");
    }
    const std::string_view level =
        finding->severity == Severity::Note ? "notice" : severity_name(finding->severity);
    text += annotation(level, finding->rule, finding->span, body, report, places);
  }
  if (report.verbose) {
    for (const Unseen& place : report.analysis.unseen) {
      text += annotation("notice", "not seen", place.span, printable(place.reason), report, places);
    }
  }
  return text + join(summarize(report), "\n") + "\n";
}

}  // namespace pipelint::report
