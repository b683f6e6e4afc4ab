#include "rules/sql/helpers/faults.h"

namespace pipelint::rules::sql_invalid_call {

Declaration declare() { return declare_sql_rule(sql::FaultKind::InvalidCall); }

}  // namespace pipelint::rules::sql_invalid_call
