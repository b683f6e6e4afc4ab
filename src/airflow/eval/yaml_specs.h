// What gusty and dag-factory share: they read YAML, and call an operator that it names with the rest of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "airflow/eval/graph.h"

namespace pipelint::airflow::eval {

// The mapping that the text holds; open if it cannot be read. A value with a tag, such as `!days_ago 1`, is
// unknown, and so is one with dag-factory's `__type__`, but for an asset. `tool` is named in a syntax error.
Keywords read_spec(Session& session, const SourcePtr& source, std::string_view tool);

// `strong` over `weak`, and likewise in the dicts that both have.
Keywords merged_specs(Session& session, const Keywords& strong, const Keywords& weak, size_t depth = 0);

Keywords spec_in(Session& session, const Keywords& spec, std::string_view name);  // a dict inside it
void set_in_spec(Keywords& spec, std::string_view name, const Value& value);

// Nothing unless the value is a list of known strings, or is missing.
std::optional<std::vector<Value>> names_in_spec(Session& session, const Keywords& spec,
                                                std::string_view name);

// The class or function of a dotted name.
Value import_named(Session& session, const Value& name);

// Leaves only the keywords that DAG or TaskGroup takes.
Keywords only_keywords_of(const Session& session, Keywords spec, std::string_view class_name);

// Null, and the DAG is incomplete, if calling the operator gives no task.
Node* make_from_spec(DagObject& dag, const Value& operator_class, const Keywords& spec, Span span);

}  // namespace pipelint::airflow::eval
