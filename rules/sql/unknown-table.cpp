#include "rules/sql/helpers/faults.h"

namespace pipelint::rules::sql_unknown_table {

Declaration declare() { return declare_sql_rule(sql::FaultKind::UnknownTable); }

}  // namespace pipelint::rules::sql_unknown_table
