#include <fmt/core.h>

#include <map>

#include "base/text.h"
#include "pipeline/access/role_uses.h"
#include "pipeline/tables/graph.h"
#include "rules/rule.h"

namespace pipelint::rules::change_revoked_access {
namespace {

using access::Grant;
using access::Privileges;
using access::RoleRead;

// What takes the grant away; nothing when it is only no longer written down, and the warehouse keeps it.
std::optional<Label> cause_of_loss(const RoleRead& before, const RoleRead& after, const Privileges& earlier,
                                   const Privileges& now) {
  const std::string& role = after.role.value;
  if (const Grant* revoke = now.revocation(role, after.table)) return Label{revoke->span, "this revokes it"};
  const graph::Table* table = after.table.table;
  if (table != nullptr && access::loses_grants(*table))
    return Label{table->span, "dbt rebuilds the table, and neither copies nor declares this grant"};
  const std::set<std::string> held = earlier.roles_of(role);
  const std::set<std::string> kept = now.roles_of(role);
  const auto is_taken_back = [&](const Grant& grant) {
    if (grant.origin != Grant::Origin::Declared || !held.contains(grant.role)) return false;
    return grant.type == "role" ? !kept.contains(grant.object.name)
                                : earlier.certainly_covers(grant, before.table);
  };
  return std::ranges::any_of(earlier.grants(), is_taken_back) ? std::optional(Label{}) : std::nullopt;
}

void check_change(const Context& context, Findings& findings) {
  const std::vector<RoleRead> reads = access::reads_with_roles(context.pipeline());
  if (reads.empty()) return;
  const auto subject_of = [](const RoleRead& read) { return read.subject + "." + read.table.name.display(); };
  std::map<std::string, RoleRead> earlier_reads;
  for (const RoleRead& read : access::reads_with_roles(*context.base()))
    earlier_reads.emplace(subject_of(read), read);
  const Privileges earlier(*context.base());
  const Privileges now(context.pipeline());
  for (const RoleRead& read : reads) {
    const std::string& role = read.role.value;
    const auto before = earlier_reads.find(subject_of(read));
    if (before == earlier_reads.end() || before->second.role.value != role) continue;
    if (earlier.may_select(role, before->second.table, true).grant == nullptr ||
        now.may_select(role, read.table, true).is_possible)
      continue;
    const std::optional<Label> cause = cause_of_loss(before->second, read, earlier, now);
    if (!cause) continue;
    Finding finding{
        .subject = subject_of(read),
        .message = fmt::format("the change takes `select` on `{}` from role `{}`, with which {} reads it",
                               read.table.name.display(), to_lower(role), read.reader),
        .span = read.span,
        .label = "no grant will allow this",
        .related = {{read.role.span, "the role is chosen here"}},
        .help = "keep the grant until the reader has another"};
    if (cause->span) finding.related.push_back(*cause);
    findings.push_back(std::move(finding));
  }
}

}  // namespace

Declaration declare() { return {.change = check_change, .supersedes = "mesh/missing-grant"}; }

}  // namespace pipelint::rules::change_revoked_access
