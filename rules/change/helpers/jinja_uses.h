// What uses a project's macros and vars, and so breaks when a change takes them away.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "lang/jinja/ast.h"
#include "rules/rule.h"

namespace pipelint::dbt {
struct Macro;
struct Project;
}  // namespace pipelint::dbt

namespace pipelint::rules {

struct Use {
  std::string user;  // "model `orders`", "the `on-run-end` hook"
  Span span;
  bool is_certain = false;  // no condition that is not known guards it
};

// A call by name. One of adapter.dispatch() is a call of each implementation that it would seek in vain.
struct WrittenCall {
  std::string name;                   // without the project's own name before it
  const dbt::Macro* macro = nullptr;  // null when the project has none of that name
  const jinja::Node* node = nullptr;  // good only during the visit
  Use use;
};

using CallVisitor = std::function<void(const WrittenCall&)>;

// Visits the calls that dbt makes outside the nodes' own Jinja, which is not evaluated: those of the
// project's hooks, the generic tests and materializations in use, the naming macros and `dbt run-operation`.
void for_each_unrendered_call(const Context& context, const dbt::Project& project, const CallVisitor& visit);

// The same for the strings of dbt_project.yml and the properties files that mention `var`.
void for_each_call_beside_var(const dbt::Project& project, const CallVisitor& visit);

Use use_by(const dbt::Node& node, Span span, bool is_certain);

// Null unless the project itself has a macro of that name, which could be parsed.
const jinja::Node* own_definition(const dbt::Project& project, std::string_view name);
bool has_edited_macros(const dbt::Project& before, const dbt::Project& after);

// The names that a template or a macro gives values of its own, which hide the project's macros.
StringSet local_names(const jinja::Node& whole);

// "model `orders`", or "model `orders` and 3 others".
std::string users_in_words(const std::vector<Use>& uses);

// An error if a use is certain, else a warning, with the first few uses as related places.
Finding finding_with_uses(const std::vector<Use>& uses, std::string_view label);

}  // namespace pipelint::rules
