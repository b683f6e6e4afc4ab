// What a change to a project's vars and macros breaks, beyond the calls that removals.h finds in its nodes.
#pragma once

#include "dbt/project.h"
#include "rules/rule.h"

namespace pipelint::rules {

// For change/broken-consumer.
void check_removed_vars(const Context& context, const dbt::Project& before, const dbt::Project& after,
                        Findings& findings);
void check_lost_parameters(const Context& context, const dbt::Project& before, const dbt::Project& after,
                           Findings& findings);
void check_changed_parameters(const Context& context, const dbt::Project& before, const dbt::Project& after,
                              Findings& findings);
void check_macros_lost_outside_nodes(const Context& context, const dbt::Project& before,
                                     const dbt::Project& after, Findings& findings);

// Whether those report it, so that dbt/invalid-macro-call need not.
bool is_refused_by_change(const Context& context, const dbt::Project& after, const dbt::RefusedCall& call);
bool is_new_parameter(const Context& context, const dbt::Project& after, const dbt::Misuse& omission);

// For change/lost-config: generate_schema_name and its like, added or deleted.
void check_naming_macros(const dbt::Project& before, const dbt::Project& after, Findings& findings);

}  // namespace pipelint::rules
