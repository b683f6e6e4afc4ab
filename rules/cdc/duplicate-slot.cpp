#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "contracts/model.h"
#include "rules/rule.h"

namespace pipelint::rules::cdc_duplicate_slot {
namespace {

using contracts::Connector;

struct Slot {
  std::string server;
  std::string port;
  std::string name;

  bool operator<(const Slot& other) const {
    return std::tie(server, port, name) < std::tie(other.server, other.port, other.name);
  }
};

// Whether each network has its own host of that name.
bool is_local(std::string_view host) {
  return !contains(host, ".") || is_one_of(host, {"127.0.0.1", "0.0.0.0", "host.docker.internal"});
}

// The same for two connectors only if their hosts can be one machine.
std::string server_of(const Connector& connector) {
  std::string host = *connector.host.value;
  const contracts::Network& network = connector.network;
  if (!is_local(host)) return host.ends_with(".svc") ? host + ".cluster.local" : host;
  if (network.kubernetes_namespace.empty()) return fmt::format("{} in {}", host, network.stack);
  return fmt::format("{}.{}.svc.cluster.local", host, network.kubernetes_namespace);
}

bool surely_meet(const Connector& a, const Connector& b) {
  const contracts::Network& network = a.network;
  if (!is_local(*a.host.value) || !network.kubernetes_namespace.empty() || network.stack_files == 1)
    return true;
  return network.stack_files == 0 && paths::parent(a.span.file.path()) == paths::parent(b.span.file.path());
}

Label use_of_slot(const Connector& connector) {
  if (connector.slot.span)
    return {connector.slot.span, fmt::format("`{}` names the slot here", connector.name)};
  return {connector.span, fmt::format("`{}` names no slot, so it gets the default", connector.name)};
}

Finding report(const Slot& slot, const std::vector<const Connector*>& users,
               const std::vector<std::string>& names) {
  const Label last = use_of_slot(*users.back());
  const std::string& host = *users.back()->host.value;
  const bool is_sure = std::all_of(users.begin(), users.end(),
                                   [&](const Connector* user) { return surely_meet(*user, *users.back()); });
  Finding finding{
      .severity = is_sure ? Severity::Error : Severity::Warning,
      .subject = fmt::format("{}:{}/{}", host, slot.port, slot.name),
      .message = fmt::format("connectors {} share replication slot `{}` on `{}`", quoted_list(names),
                             slot.name, host),
      .span = last.span,
      .label = last.message,
      .help =
          "give each connector its own `slot.name`; a slot's name is unique across all databases of a server",
  };
  if (!is_sure) finding.message += ", if they run on one network";
  for (size_t at = 0; at + 1 < users.size(); ++at) finding.related.push_back(use_of_slot(*users[at]));
  return finding;
}

void check_connectors(const Context& context, Findings& findings) {
  std::map<Slot, std::vector<const Connector*>> slots;
  for (const Connector& connector : context.pipeline().contracts->connectors) {
    const auto port = connector.port.or_default("5432");
    const auto name = connector.slot.or_default("debezium");
    if (connector.host.value && port && name && connector.streams && !connector.is_stopped)
      slots[{server_of(connector), *port, *name}].push_back(&connector);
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

}  // namespace

Declaration declare() { return {.workspace = check_connectors, .needs = Needs::Connectors}; }

}  // namespace pipelint::rules::cdc_duplicate_slot
