#include "rules/sql/helpers/faults.h"

namespace pipelint::rules::sql_ungrouped_column {

Declaration declare() { return declare_sql_rule(sql::FaultKind::UngroupedColumn); }

}  // namespace pipelint::rules::sql_ungrouped_column
