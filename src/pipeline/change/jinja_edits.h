// The nodes and tests whose Jinja may do something else after a change, whatever is known of what it renders.
#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

#include "base/value.h"
#include "pipeline/change/edits.h"

namespace pipelint {

// The tags alone, without spacing.
std::string jinja_code_of(std::string_view text);

// Its content without its places. What is not known is given as it is written.
std::string content_of(const Value& value, const Revision& revision);

// Those of the later project that use a macro or a var which differs, at any remove.
struct JinjaEdits {
  std::unordered_set<const dbt::Node*> nodes;
  std::unordered_set<const dbt::Node*> built_otherwise;  // a hook, or a macro that dbt itself calls, differs
  std::unordered_set<const dbt::Test*> tests;
  bool are_packages_edited = false;
};

JinjaEdits find_jinja_edits(const dbt::Project& old, const Revision& before, const dbt::Project& project,
                            const Revision& after);

}  // namespace pipelint
