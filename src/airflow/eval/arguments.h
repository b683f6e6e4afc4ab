// Checks calls against what Airflow's classes, and the repository's functions, take.
#pragma once

#include <string>
#include <vector>

#include "airflow/eval/graph.h"

namespace pipelint::airflow::eval {

// The keywords that something takes.
class Accepted {
 public:
  // For one of DAG and TaskGroup.
  static Accepted by_class(std::string_view name);

  // For an operator or a decorator of the catalog, which takes BaseOperator's keywords too. One from a
  // provider may be any release of it.
  static Accepted by_operator(const Signature& own, bool from_provider);

  Releases releases(std::string_view keyword) const;
  std::vector<std::string> names(Releases wanted) const;
  std::vector<std::string> required() const;

  // Whether the keyword is BaseOperator's, with no other meaning in the operator itself.
  bool is_basic(std::string_view keyword) const;

  // The provider's release is not known, so a keyword that the tables lack may exist all the same.
  bool may_be_outdated() const;

  std::vector<std::string> extra;      // that the repository's subclass adds
  std::vector<std::string> suggested;  // that it takes and does not pass on, but a typo may have meant

 private:
  const Signature* basic_ = nullptr;
  const Signature* own_ = nullptr;
  bool from_provider_ = false;
};

// Whom a call is about.
struct Callee {
  std::string name;     // as messages give it: "BashOperator"
  std::string subject;  // "orders.load"
  Span span;
  Refusal::Cause cause = Refusal::Cause::Argument;
};

// Reports each keyword that is not taken. False if one is, so that what is missing may be just that.
bool check_keywords(Session& session, const Callee& callee, const Keywords& keywords,
                    const Accepted& accepted);
void check_required(Session& session, const Callee& callee, const std::vector<std::string>& required,
                    const Keywords& given);
void refuse_positional(Session& session, const Callee& callee, const Call& call);

void check_task_values(Session& session, const Callee& callee, const TaskSpec& spec, const Accepted& accepted,
                       bool is_mapped);
void check_pod_values(Session& session, const Callee& callee, const TaskSpec& spec);
void check_dag_arguments(DagObject& dag, const Call& call);

// Reports the keywords that a function has no parameter for, with the same result as check_keywords.
bool check_parameter_names(Session& session, const Callee& callee,
                           const std::vector<python::Parameter>& parameters, const Keywords& keywords);

// Checks that a call fits a function. Airflow fills the parameters in `supplied` by itself.
void check_call(Session& session, const Callee& callee, const std::vector<python::Parameter>& parameters,
                const Call& call, const std::function<bool(std::string_view)>& supplied);

// Looks for a start_date that comes from the clock, in these keywords and in their default_args.
void note_moving_date(Session& session, const Keywords& keywords, const std::string& owner,
                      const DagObject* dag);

inline bool is_named(const python::Parameter& parameter) {
  return parameter.kind != python::ParameterKind::Star && parameter.kind != python::ParameterKind::DoubleStar;
}

bool has_parameter(const std::vector<python::Parameter>& parameters, python::ParameterKind kind);

}  // namespace pipelint::airflow::eval
