#include <fmt/core.h>

#include "rules/dbt/helpers/key_findings.h"
#include "rules/dbt/helpers/repeated_keys.h"

namespace pipelint::rules::dbt_fan_out_join {
namespace {

void check_node(const Context& context, const dbt::Node& node, Findings& findings) {
  const std::optional<RepeatedKey> repeated = find_repeated_key(context, node, true);
  if (!repeated) return;
  const std::string opening = fmt::format("this join repeats the key {} of `{}`",
                                          column_names(node, repeated->key.columns), dbt::display_name(node));
  findings.push_back(describe_repeated_key(
      node, *repeated, opening,
      repeated->repetition.evidence == dbt::Repetition::Evidence::Versions
          ? "pick one version, as with `dbt_valid_to is null`"
          : "join on all that singles out a row, reduce this side to one row first, or widen the key"));
}

}  // namespace

Declaration declare() { return {.node = check_node}; }

}  // namespace pipelint::rules::dbt_fan_out_join
