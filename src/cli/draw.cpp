#include <fmt/core.h>

#include <cstdlib>

#include "base/text.h"
#include "base/utc.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/invocation.h"
#include "cli/progress.h"
#include "platform/environment.h"
#include "report/map/diagrams.h"
#include "report/map/openlineage.h"
#include "report/map/page.h"
#include "report/tax_tables.h"

// The commands that draw the pipeline: graph and report.
namespace pipelint::cli {
namespace {

// SOURCE_DATE_EPOCH is the usual way to ask for output that can be reproduced.
int64_t event_time() {
  constexpr long long kLastSecond = 253'402'300'799;  // of the year 9999
  const auto fixed = platform::environment_variable("SOURCE_DATE_EPOCH");
  return fixed ? std::clamp(std::strtoll(fixed->c_str(), nullptr, 10), 0LL, kLastSecond) : seconds_now();
}

std::string lineage_events(const report::Map& map, const Settings& settings) {
  report::LineageEvents events = report::render_openlineage(map, settings, event_time());
  if (events.unaddressed > 0) {
    tell(fmt::format(
        "{} named as in the repository: a warehouse address needs a known database and schema, and "
        "BigQuery or `[snowflake] account`",
        count_of(events.unaddressed, "dataset")));
  }
  return std::move(events.lines);
}

}  // namespace

int run_graph(const Arguments& arguments) {
  const Invocation invocation = prepare(arguments);
  const Analysis& analysis = with_progress(load_workspace, invocation.request);
  const report::Map map = report::build_map(analysis.pipeline, invocation.request.scope);
  if (arguments.graph_format == "openlineage") {
    emit(arguments, lineage_events(map, *analysis.settings));
  } else {
    emit(arguments, arguments.graph_format == "dot" ? report::render_dot(map) : report::render_mermaid(map));
  }
  return kClean;
}

// A page is of no use on a terminal, so there it goes to a file.
int run_report(const Arguments& arguments) {
  const Invocation invocation = prepare(arguments);
  const Analysis& analysis = with_progress(analyze, invocation.request);
  Arguments destination = arguments;
  const bool needs_file = !arguments.output && writes_to_terminal(arguments);
  if (needs_file) destination.output = "pipelint-report.html";
  const std::optional<report::TaxReport> tax = report::tax_in_settings(analysis);
  emit(destination, report::render_page({.request = invocation.request,
                                         .analysis = analysis,
                                         .folders = invocation.folders,
                                         .tax = tax ? &*tax : nullptr}));
  if (needs_file) tell("wrote " + *destination.output);
  return kClean;
}

}  // namespace pipelint::cli
