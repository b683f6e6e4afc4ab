// Models the operator classes of Airflow and its providers.
#pragma once

#include <string>

#include "airflow/eval/graph.h"

namespace pipelint::airflow::eval {

// An operator from outside the repository, used as it is or as the base of the repository's own.
struct OperatorClass : SessionObject {
  // `own` is null for an operator that the catalog does not describe, which is never accused.
  OperatorClass(Session& owner, std::string_view dotted_name, const Signature* own)
      : SessionObject(owner), name(dotted_name), signature(own) {}

  std::string type_name() const override { return "type"; }
  std::optional<Value> attribute(Interpreter& in, const Value& self, std::string_view member,
                                 Span span) override;
  bool set_attribute(Interpreter& in, std::string_view member, const Value& value, Span span) override;
  std::optional<Value> call(Interpreter& in, const Value& self, const Call& call) override;
  std::optional<bool> has_instance(const Value& value) const override;

  void before_init(Interpreter& in, python::Instance& instance, const python::Function& init,
                   Call& call) override;
  void init(Interpreter& in, const Value& instance, const Call& call) override;
  void after_init(Interpreter& in, const Value& instance, const Call& call) override;
  std::optional<Value> inherited(Interpreter& in, const Value& subclass, std::string_view member,
                                 Span span) override;

  // Its name alone does not prove that a class which the catalog lacks is an operator.
  bool makes_task(const Call& call) const {
    return signature != nullptr || Keywords::of(call).may_have("task_id");
  }

  std::string name;
  const Signature* signature;
};

// Reports what the constructor of a mapped task of the repository's operator needs, and nothing gives it.
void check_mapped_arguments(TaskObject& task);

}  // namespace pipelint::airflow::eval
