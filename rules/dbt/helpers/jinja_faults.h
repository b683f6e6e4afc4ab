// Takes the faults of a project's Jinja to the rules that judge them, wherever dbt would meet them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dbt/project.h"
#include "rules/rule.h"

namespace pipelint::rules {

// One piece of Jinja that dbt renders, with its faults.
struct JinjaOwner {
  enum class Kind { Node, Test, Macros, Properties, ProjectFile };

  Kind kind = Kind::Node;
  const dbt::Project& project;
  const dbt::JinjaFaults& faults;
  const dbt::Node* node = nullptr;  // of a Node, and what a Test is on

  // Not in a package that was installed from elsewhere.
  bool is_editable(Span span) const;

  // An error if the fault is certain and `dbt build` meets it, else a warning. `about` ends its subject.
  Finding finding_at(Span span, bool is_certain, std::string_view about) const;
};

// The other projects of the workspace that install this one as a package.
std::vector<const dbt::Project*> installers_of(const Context& context, const dbt::Project& project);

using JinjaCheck = void (*)(const Context&, const JinjaOwner&, Findings&);

// A rule that calls the check for each owner. A fault in a macro is one finding, however many reach it.
Declaration declare_jinja_rule(JinjaCheck check, bool fixes = false);

}  // namespace pipelint::rules
