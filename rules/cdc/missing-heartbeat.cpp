#include <fmt/core.h>

#include "contracts/model.h"
#include "rules/rule.h"

namespace pipelint::rules::cdc_missing_heartbeat {
namespace {

void check_connectors(const Context& context, Findings& findings) {
  for (const contracts::Connector& connector : context.pipeline().contracts->connectors) {
    const contracts::Setting& interval = connector.heartbeat_interval;
    if (interval.or_default("0") != "0" || !connector.streams || !connector.advances_on_events_only) continue;
    Finding finding{
        .subject = connector.name,
        .message =
            fmt::format("connector `{}` sends no heartbeat, so its slot holds WAL while its tables are quiet",
                        connector.name),
        .span = interval.span ? interval.span : connector.span,
        .label = interval.span ? "0 turns heartbeats off" : "",
        .help = "set `heartbeat.interval.ms`, for example to 10000",
    };
    if (connector.heartbeat_query.span) {
      finding.related.push_back(
          {connector.heartbeat_query.span, "this query runs only when a heartbeat is sent"});
    }
    findings.push_back(std::move(finding));
  }
}

}  // namespace

Declaration declare() { return {.workspace = check_connectors, .needs = Needs::Connectors}; }

}  // namespace pipelint::rules::cdc_missing_heartbeat
