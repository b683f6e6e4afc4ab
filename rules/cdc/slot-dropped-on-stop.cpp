#include <fmt/core.h>

#include "contracts/model.h"
#include "rules/rule.h"

namespace pipelint::rules::cdc_slot_dropped_on_stop {
namespace {

void check_connectors(const Context& context, Findings& findings) {
  for (const contracts::Connector& connector : context.pipeline().contracts->connectors) {
    if (connector.drop_slot_on_stop.value != "true" || !connector.streams) continue;
    findings.push_back({
        .subject = connector.name,
        .message = fmt::format("connector `{}` drops its replication slot whenever it stops", connector.name),
        .span = connector.drop_slot_on_stop.span,
        .label = "changes made until it starts again are lost",
        .help = "remove `slot.drop.on.stop`, which is meant for test and development",
    });
  }
}

}  // namespace

Declaration declare() { return {.workspace = check_connectors, .needs = Needs::Connectors}; }

}  // namespace pipelint::rules::cdc_slot_dropped_on_stop
