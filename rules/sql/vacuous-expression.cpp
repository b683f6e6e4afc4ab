#include "rules/sql/helpers/faults.h"

namespace pipelint::rules::sql_vacuous_expression {

Declaration declare() { return declare_sql_rule(sql::FaultKind::VacuousExpression); }

}  // namespace pipelint::rules::sql_vacuous_expression
