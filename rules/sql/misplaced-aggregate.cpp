#include "rules/sql/helpers/faults.h"

namespace pipelint::rules::sql_misplaced_aggregate {

Declaration declare() { return declare_sql_rule(sql::FaultKind::MisplacedAggregate); }

}  // namespace pipelint::rules::sql_misplaced_aggregate
