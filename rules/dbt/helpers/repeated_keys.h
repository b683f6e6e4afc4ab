// What the two rules about repeated keys share.
#pragma once

#include <optional>
#include <string_view>

#include "dbt/keys/repeats.h"
#include "rules/rule.h"

namespace pipelint::rules {

// The first declared key of a model that its SQL repeats, and why.
struct RepeatedKey {
  dbt::Key key;
  dbt::Repetition repetition;
};

// Why most of these findings are notes.
inline constexpr std::string_view kMayFollow =
    "the rest may follow from the key, which only the data can tell";

// `is_joined`: by a join, for any declared key; else by the rows that give the key, for a `unique_key`.
std::optional<RepeatedKey> find_repeated_key(const Context& context, const dbt::Node& node, bool is_joined);

// `opening` ends where the reason follows.
Finding describe_repeated_key(const dbt::Node& node, const RepeatedKey& repeated, std::string_view opening,
                              std::string_view help);

}  // namespace pipelint::rules
