#include <fmt/core.h>

#include "base/hash.h"
#include "base/json_writer.h"
#include "report/report.h"
#include "report/terminal.h"

namespace pipelint::report {
namespace {

std::string_view gitlab_severity(Severity severity) {
  if (severity == Severity::Error) return "critical";
  return severity == Severity::Warning ? "major" : "info";
}

}  // namespace

std::string render_gitlab(const Report& report) {
  Places places(report.analysis);
  StringMap<size_t> repeats;  // GitLab shows one finding for each fingerprint
  JsonWriter json;
  json.begin_array();
  for (const Finding* finding : report.listed()) {
    const Range range = places.range(finding->span);
    const size_t repeat = repeats[finding->fingerprint]++;
    json.begin_object()
        .key("description")
        .string(printable(finding->message))
        .key("check_name")
        .string(finding->rule);
    json.key("fingerprint")
        .string(repeat == 0 ? finding->fingerprint : fmt::format("{}-{}", finding->fingerprint, repeat));
    json.key("severity").string(gitlab_severity(finding->severity));
    json.key("location").begin_object().key("path").string(report.folders.from_root(finding->span.file));
    json.key("lines").begin_object().key("begin").number(range.begin.line).key("end").number(range.end.line);
    json.end_object().end_object().end_object();
  }
  return json.end_array().finish();
}

}  // namespace pipelint::report
