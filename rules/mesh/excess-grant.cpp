#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "dbt/node.h"
#include "pipeline/access/role_uses.h"
#include "pipeline/impact/personal_data.h"
#include "pipeline/owners/owner_map.h"
#include "pipeline/tables/graph.h"
#include "rules/mesh/helpers/masks.h"
#include "rules/rule.h"

namespace pipelint::rules::mesh_excess_grant {
namespace {

using access::Grant;
using access::Privileges;
using Domains = std::map<std::string, Owner>;  // each with its first owner
using RoleOwners = std::map<std::string, Domains>;

const std::string* first_privilege(const Grant& grant, std::initializer_list<std::string_view> wanted) {
  const auto found =
      std::ranges::find_if(grant.privileges, [&](const std::string& own) { return is_one_of(own, wanted); });
  return found != grant.privileges.end() ? &*found : nullptr;
}

// Where no domain is stated the team stands for it, and that says nothing against a domain of the same team.
bool may_share_domain(const Owner& a, const Owner& b) {
  return a.domain == b.domain || (a.team == b.team && (a.domain == a.team || b.domain == b.team));
}

// A role belongs to the domains whose jobs use it; if no job does, to those that its name holds.
RoleOwners owners_of_roles(const Pipeline& pipeline, const Privileges& privileges, const OwnerMap& owners,
                           const Domains& known) {
  RoleOwners found;
  for (const access::RoleUser& user : access::role_users(pipeline)) {
    for (const Span place : user.places) {
      const Owner owner = owners.at(place);
      found[user.role.value].try_emplace(owner.domain, owner);
    }
  }
  for (const Grant& grant : privileges.grants()) {
    const auto [entry, is_new] = found.try_emplace(grant.role);
    for (const auto& [domain, owner] : known) {
      const std::string word = "_" + to_upper(replace_all(replace_all(domain, "-", "_"), " ", "_")) + "_";
      if (is_new && contains("_" + grant.role + "_", word)) entry->second.emplace(domain, owner);
    }
  }
  return found;
}

void check_writes(const Pipeline& pipeline, const Privileges& privileges, Findings& findings) {
  const OwnerMap owners(pipeline);
  std::vector<std::pair<const graph::Table*, Owner>> owned;
  Domains known;
  for (const graph::Table& table : pipeline.graph->tables) {
    const Owner owner = owners.at(table.span);
    if (owner.domain.empty()) continue;
    known.try_emplace(owner.domain, owner);
    if (table.kind != warehouse::TableKind::View) owned.emplace_back(&table, owner);
  }
  for (const auto& [role, domains] : owners_of_roles(pipeline, privileges, owners, known)) {
    if (domains.size() != 1 || domains.contains("")) continue;
    const Owner& holder = domains.begin()->second;
    const std::set<std::string> held = privileges.roles_of(role);
    for (const Grant& grant : privileges.grants()) {
      const std::string* privilege =
          first_privilege(grant, {"insert", "update", "delete", "truncate", "all", "ownership"});
      if (privilege == nullptr || !held.contains(grant.role)) continue;
      const auto foreign = std::ranges::find_if(owned, [&](const auto& own) {
        return !may_share_domain(holder, own.second) &&
               privileges.certainly_covers(grant, {own.first->name, own.first});
      });
      if (foreign == owned.end()) continue;
      findings.push_back(
          {.subject = to_lower(role) + "." + grant.object.display(),
           .message = fmt::format("role `{}` of domain `{}` can write `{}` of domain `{}`", to_lower(role),
                                  holder.domain, foreign->first->display_name(), foreign->second.domain),
           .span = grant.span,
           .label = fmt::format("this grants `{}` to `{}`", *privilege, to_lower(grant.role)),
           .related = {{foreign->first->span, "the table is defined here"}},
           .help = "grant only `select`, and let the domain that owns the table write it",
           .also_in = {foreign->first->span.file}});
    }
  }
}

void check_public(const Context& context, const Privileges& privileges, Findings& findings) {
  const std::set<std::string> everyones = privileges.roles_of("PUBLIC");
  for (const Grant& grant : privileges.grants()) {
    if (!everyones.contains(grant.role) || first_privilege(grant, {"select", "all"}) == nullptr) continue;
    const auto& reached = context.derived(trace_personal_data);
    for (const graph::Table& table : context.pipeline().graph->tables) {
      const auto columns = reached.find(table.node);
      if (columns == reached.end() || !privileges.certainly_covers(grant, {table.name, &table})) continue;
      const auto bare = std::ranges::find_if(
          columns->second, [&](const auto& own) { return !may_be_masked(*table.node, own.first); });
      if (bare == columns->second.end()) continue;
      findings.push_back(
          {.subject = "public." + table.subject(),
           .message = fmt::format("`{}` is granted to `public`, and its column `{}` holds personal data",
                                  table.display_name(), bare->first),
           .span = grant.span,
           .label = "every user of the account has this role",
           .related = {{bare->second.span, "marked as personal data here"}},
           .help = "grant it to a role that needs it, or mask the column",
           .also_in = dbt::files_of(*table.node)});
    }
  }
}

void check_grants(const Context& context, Findings& findings) {
  const Privileges privileges(context.pipeline());
  if (privileges.grants().empty()) return;
  check_writes(context.pipeline(), privileges, findings);
  check_public(context, privileges, findings);
}

}  // namespace

Declaration declare() { return {.workspace = check_grants, .keep = Keep::FirstAtPlace}; }

}  // namespace pipelint::rules::mesh_excess_grant
