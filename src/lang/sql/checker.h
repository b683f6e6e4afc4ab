// Finds the faults of one select, from the tables that the tracer has bound for it.
#pragma once

#include <string>
#include <vector>

#include "lang/sql/tracer.h"

namespace pipelint::sql {

class Checker {
 public:
  // Its steps are added to `steps`, and it finds nothing more once they pass the tracer's budget.
  Checker(std::string_view sql, Dialect dialect, const Select& select, const Scope& scope, size_t& steps)
      : sql_(sql), dialect_(dialect), select_(select), scope_(scope), steps_(steps) {}

  void check(Exprs order_by);

  std::vector<Fault> faults;

  // Names inside a filter's aggregate that the select's own tables lack, and that so bind to the outer query.
  std::vector<const Expr*> strays;

 private:
  // Whose column a name is.
  struct Owner {
    enum class Kind : uint8_t { Unknown, Own, Outer };
    Kind kind = Kind::Unknown;
    const Binding* binding = nullptr;  // of an Own one, if that can be told
  };

  // Where an expression stands.
  struct Place {
    Clause clause = Clause::Items;
    const Expr* aggregate = nullptr;  // the call around it
    const Expr* window = nullptr;
  };

  struct Keys {
    std::vector<const Expr*> columns;      // that are keys
    std::vector<const Expr*> parts;        // that keys are computed from
    std::vector<const SelectItem*> items;  // that are keys, by position or alias
  };

  // check_expressions.cpp
  bool spend(size_t steps);
  Fault& report(FaultKind kind, std::string_view name, Range range, std::string message, std::string help);
  std::string spelling(const Expr& column) const;
  Owner owner_of(const Expr& column);
  bool may_be_other_than_column(const Name& name) const;
  static bool aggregates(const Expr& expression);
  static bool collect_columns(const Expr& expression, std::vector<const Expr*>& columns);
  void check_expression(const Expr& expression, Place place);
  void check_aggregate(const Expr& call, const Place& place);
  void check_outer_aggregate(const Expr& call, const std::vector<const Expr*>& columns);
  void check_window(const Expr& call, const Place& place);

  // check_grouping.cpp
  void check_grouping(Exprs order_by);
  bool add_key(const Expr& key, Keys& keys);
  bool add_position(const Expr& key, Keys& keys);
  void add_grouped(const Expr& value, Keys& keys);
  void check_grouped(const Expr& expression, const Keys& keys, bool is_whole_item, bool sees_aliases);
  bool is_alias(const Expr& column, const SelectItem* except = nullptr);
  bool covers(const Expr& key, const Expr& column);
  void report_ungrouped(const Expr& column, const Owner& owner, const Keys& keys);

  // check_vacuous.cpp
  void check_comparison(const Expr& test, Clause clause);
  void check_default(const Expr& call);
  void check_join(const Binding& joined);

  std::string_view sql_;
  Dialect dialect_;
  const Select& select_;
  const Scope& scope_;
  size_t& steps_;
  const SelectItem* item_ = nullptr;  // the one whose grouping is being checked
};

}  // namespace pipelint::sql
