// What the Airflow rules share: the walk over DAGs, and the subjects, labels and fixes of their findings.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "airflow/evidence.h"
#include "airflow/model.h"
#include "rules/rule.h"

namespace pipelint::rules {

// Points to where the DAG file reaches a finding in another module. What only some paths make gets no error.
Finding reached_from(Finding finding, const airflow::Definition& about);

void for_each_dag(const Pipeline& pipeline,
                  const std::function<void(const airflow::DagFile&, const airflow::Dag&)>& each);

std::string subject_of(const airflow::Dag& dag, const airflow::Definition& part);

// What a finding is about when it belongs to no task: the file's DAG, or else its module.
std::string subject_of(const airflow::DagFile& file, Span span, std::string_view what);

// Says where a task's trigger rule is set, if anywhere.
void add_rule_origin(Finding& finding, const airflow::Task& task);

// The one name that this is a slip for. Names that differ in a digit or a short word are more likely
// siblings.
std::optional<std::string> misspelt_name(std::string_view name, const std::vector<std::string>& names);

// Replaces the string `old_text` where `span` holds it in quotes.
std::optional<Fix> replace_in_quotes(Span span, std::string_view old_text, const std::string& new_text);

}  // namespace pipelint::rules
