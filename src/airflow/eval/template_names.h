// The names that a task's templates can read: its context, its params and its DAG's macros.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "airflow/eval/graph.h"
#include "airflow/template_outline.h"

namespace pipelint::airflow::eval {

// A name that is not there. The finding lacks its subject and place, and its severity is the most that it
// earns.
struct MissingName {
  Finding finding;
  Located<std::string> name;  // in the template
  Releases works_on = 0;
  std::string replacement;  // that means the same
};

class TemplateNames {
 public:
  explicit TemplateNames(TaskObject& task);

  std::optional<MissingName> find_missing(const TemplateOutline::Use& use) const;

  // Whether any release's context, or the DAG's macros, has the name.
  bool has(std::string_view name) const;

 private:
  std::optional<MissingName> missing_variable(const TemplateOutline::Use& use) const;
  std::optional<MissingName> missing_date(const TemplateOutline::Use& use) const;
  std::optional<MissingName> missing_param(const TemplateOutline::Use& use) const;
  std::optional<MissingName> missing_macro(const TemplateOutline::Use& use) const;
  Keywords declared_params() const;

  TaskObject& task_;
  DagObject& dag_;
  Keywords macros_;
};

}  // namespace pipelint::airflow::eval
