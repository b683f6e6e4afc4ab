#include "rules/sql/helpers/faults.h"

namespace pipelint::rules::sql_duplicate_column {

Declaration declare() { return declare_sql_rule(sql::FaultKind::DuplicateColumn); }

}  // namespace pipelint::rules::sql_duplicate_column
