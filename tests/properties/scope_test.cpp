#include <algorithm>

#include "support/case.h"
#include "support/catch.h"

namespace pipelint::testing {
namespace {

bool has_place_in(const Finding& finding, FileId file) {
  const auto is_there = [&](const Label& label) { return label.span.file == file; };
  return finding.span.file == file || std::count(finding.also_in.begin(), finding.also_in.end(), file) > 0 ||
         std::any_of(finding.related.begin(), finding.related.end(), is_there);
}

std::string describe_at(const Analysis& analysis, FileId file) {
  std::string text;
  for (const Finding& finding : analysis.findings) {
    // A contract lists a source's columns only if its project is loaded: see docs/dbt.md.
    if (finding.message.find("going by the contract") != std::string::npos) continue;
    if (has_place_in(finding, file)) text += describe(finding, analysis) + (finding.fix ? " (fix)\n" : "\n");
  }
  return text;
}

TEST_CASE("a check of one file finds what a check of all finds there") {
  for (const Case& sample : load_cases()) {
    Request request = sample.request();
    if (request.base) continue;
    const Analysis whole = analyze(request);
    for (const auto& [path, text] : sample.files) {
      INFO(sample.name << ": " << path);
      request.scope.paths = {path};
      CHECK(describe_at(analyze(request), FileId(path)) == describe_at(whole, FileId(path)));
    }
  }
}

}  // namespace
}  // namespace pipelint::testing
