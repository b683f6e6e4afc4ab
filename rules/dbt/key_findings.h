#pragma once

#include <string>
#include <vector>

#include "dbt/fix/test_fixes.h"
#include "dbt/keys/keys.h"
#include "rules/rule.h"

// What the three missing-test rules share.
namespace pipelint::rules {

using KeyCheck = std::function<void(const dbt::Node&, const dbt::NodeKeys&, dbt::TestFixes&)>;

// Calls `check`, which adds to `findings`, for each node that needs key tests, unless the memo has its
// findings.
void check_keys_of_nodes(const Context& context, Findings& findings, const KeyCheck& check);

// A finding about columns of a node, at the first of them, with the others as related places.
Finding finding_on_columns(const dbt::Node& node, const std::vector<std::string>& columns, Severity severity);

std::string subject_of_key(const dbt::Node& node, std::vector<std::string> columns);

// "`order_id`", or "`shop_id` and `day`".
std::string column_names(const dbt::Node& node, const std::vector<std::string>& columns);

// Shows why the columns are taken for a key.
void add_key_evidence(Finding& finding, const dbt::Key& key);

// Shows the test that is there and does not run, and advises enabling it.
void add_disabled_test(Finding& finding, Span disabled);

}  // namespace pipelint::rules
