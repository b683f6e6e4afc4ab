#include <fmt/core.h>

#include <map>
#include <tuple>

#include "base/hash.h"
#include "base/text.h"
#include "contracts/model.h"
#include "rules/rule.h"

namespace pipelint::rules {
namespace {

using contracts::Connector;

struct Slot {
  std::string host;
  std::string port;
  std::string name;

  bool operator<(const Slot& other) const {
    return std::tie(host, port, name) < std::tie(other.host, other.port, other.name);
  }
};

Label use_of_slot(const Connector& connector) {
  if (connector.slot.span)
    return {connector.slot.span, fmt::format("`{}` names the slot here", connector.name)};
  return {connector.span, fmt::format("`{}` names no slot, so it gets the default", connector.name)};
}

Finding report(const Slot& slot, const std::vector<const Connector*>& users,
               const std::vector<std::string>& names) {
  const Label last = use_of_slot(*users.back());
  Finding finding{
      .severity = Severity::Error,
      .subject = fmt::format("{}:{}/{}", slot.host, slot.port, slot.name),
      .message = fmt::format("connectors {} share replication slot `{}` on `{}`", quoted_list(names),
                             slot.name, slot.host),
      .span = last.span,
      .label = last.message,
      .help =
          "give each connector its own `slot.name`; a slot's name is unique across all databases of a server",
  };
  for (size_t at = 0; at + 1 < users.size(); ++at) finding.related.push_back(use_of_slot(*users[at]));
  return finding;
}

}  // namespace

void cdc_duplicate_slot(const Context& context, Findings& findings) {
  std::map<Slot, std::vector<const Connector*>> slots;
  for (const Connector& connector : context.pipeline.contracts->connectors) {
    const auto port = connector.port.or_default("5432");
    const auto name = connector.slot.or_default("debezium");
    if (connector.host.value && port && name)
      slots[{*connector.host.value, *port, *name}].push_back(&connector);
  }
  for (const auto& [slot, users] : slots) {
    // One name in several files is one connector, written for several environments.
    StringSet seen;
    std::vector<std::string> names;
    for (const Connector* user : users) {
      if (seen.insert(user->name).second) names.push_back(user->name);
    }
    if (names.size() > 1) findings.push_back(report(slot, users, names));
  }
}

}  // namespace pipelint::rules
