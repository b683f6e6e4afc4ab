#include "rules/dbt/helpers/unit_test_columns.h"

#include <algorithm>

#include "base/text.h"
#include "dbt/node.h"
#include "lang/yaml/yaml.h"

namespace pipelint::rules {
namespace {

void add_fixture(const yaml::Node& fixture, const dbt::Ref& ref, std::vector<FixtureColumn>& columns) {
  if (ref.state != dbt::RefState::Found || ref.node == nullptr) return;
  const yaml::Node& rows = fixture["rows"];
  for (const yaml::Node* row : rows.items) {
    for (const yaml::Entry& cell : row->entries)
      columns.push_back({ref.node, {std::string(cell.key->text), cell.key->span}});
  }
  if (fixture["format"].text != "csv" || !rows.is_string()) return;
  const std::vector<std::string_view> lines = split(trim(rows.text), '\n');
  if (lines.size() < 2 || contains(lines[0], "\"")) return;
  for (const std::string_view name : split(lines[0], ','))
    columns.push_back({ref.node, {std::string(trim(name)), rows.span}});
}

// Under other vars or macros, the model may give other columns.
bool changes_model(const yaml::Node& overrides) {
  const auto is_other = [](const yaml::Entry& macro) { return macro.key->text != "is_incremental"; };
  return overrides["vars"].has_value() || overrides["env_vars"].has_value() ||
         std::ranges::any_of(overrides["macros"].entries, is_other);
}

}  // namespace

std::vector<FixtureColumn> find_fixture_columns(const dbt::Consumer& test) {
  std::vector<FixtureColumn> columns;
  if (test.refs.empty() || test.refs[0].state != dbt::RefState::Found || test.refs[0].node == nullptr)
    return columns;
  const yaml::Node& entry = *test.entry->yaml;
  const dbt::Ref& tested = test.refs[0];
  for (const yaml::Node* given : entry["given"].items) {
    const yaml::Node& input = (*given)["input"];
    const auto ref = std::ranges::find_if(
        test.refs, [&](const dbt::Ref& own) { return input.span.contains(own.call->span); });
    if (ref != test.refs.end()) add_fixture(*given, *ref, columns);
    if (input.text == "this" && tested.node->version.empty()) add_fixture(*given, tested, columns);
  }
  if (tested.node->version.empty() && !changes_model(entry["overrides"]))
    add_fixture(entry["expect"], tested, columns);
  return columns;
}

}  // namespace pipelint::rules
