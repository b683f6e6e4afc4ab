// Which macros, nodes and tests use a macro. It goes by the names in their Jinja, so it sees the arms of a
// condition that no rendering takes, and may take a namesake for the macro.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/hash.h"
#include "base/source.h"

namespace pipelint::dbt {
struct Macro;
struct Node;
struct Project;
struct Test;
}  // namespace pipelint::dbt

namespace pipelint {

// Whether dbt itself calls a macro of this name, as it does a materialization or generate_schema_name.
bool is_called_by_dbt(std::string_view macro);

// One of the first three is set.
struct NameUser {
  const dbt::Macro* macro = nullptr;
  const dbt::Node* node = nullptr;
  const dbt::Test* test = nullptr;
  Span span;
};

class JinjaNames {
 public:
  explicit JinjaNames(const dbt::Project& project);

  // Those whose Jinja has this word, in or out of quotes: a macro's name, or a var's. dbt's own calls of a
  // generic test, a materialization or a naming macro count.
  const std::vector<NameUser>& users_of(std::string_view name) const;

  // The same for a macro, also under the name that dispatch finds it by.
  std::vector<NameUser> callers_of(std::string_view macro) const;

 private:
  void add_text(std::string_view text, Span place, bool is_in_place, NameUser user);
  void add_node(const dbt::Node& node);

  StringMap<std::vector<NameUser>> users_;
  std::vector<NameUser> built_nodes_;
};

}  // namespace pipelint
