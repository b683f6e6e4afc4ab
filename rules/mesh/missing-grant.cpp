#include <fmt/core.h>

#include "base/text.h"
#include "pipeline/access/role_uses.h"
#include "rules/rule.h"

namespace pipelint::rules::mesh_missing_grant {
namespace {

void check_reads(const Context& context, Findings& findings) {
  const std::vector<access::RoleRead> reads = access::reads_with_roles(context.pipeline());
  if (reads.empty()) return;
  const access::Privileges privileges(context.pipeline());
  for (const access::RoleRead& read : reads) {
    const std::string& role = read.role.value;
    if (!privileges.manages(role, read.table.name.database) ||
        privileges.may_select(role, read.table, true).is_possible)
      continue;
    const access::Holding once = privileges.may_select(role, read.table);
    if (once.is_possible && once.grant == nullptr) continue;
    const std::string table = read.table.name.display();
    Finding finding{
        .subject = read.subject + "." + table,
        .message = fmt::format("{} reads `{}` as role `{}`, which {}", read.reader, table, to_lower(role),
                               once.grant != nullptr ? "loses its grant whenever dbt rebuilds that"
                                                     : "no grant lets select from it"),
        .span = read.span,
        .label = "Snowflake will say that it does not exist, or is not authorized",
        .related = {{read.role.span, "the role is chosen here"}},
        .help = once.grant != nullptr ? "declare the role in the model's `grants`, or set `copy_grants: true`"
                                      : "grant `select` on it to the role, or to one that the role holds"};
    if (once.grant != nullptr)
      finding.related.push_back({once.grant->span, "this grant does not outlast `create or replace`"});
    findings.push_back(std::move(finding));
  }
}

}  // namespace

Declaration declare() { return {.workspace = check_reads}; }

}  // namespace pipelint::rules::mesh_missing_grant
