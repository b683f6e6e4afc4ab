#include "rules/sql/helpers/faults.h"

namespace pipelint::rules::sql_ambiguous_column {

Declaration declare() { return declare_sql_rule(sql::FaultKind::AmbiguousColumn); }

}  // namespace pipelint::rules::sql_ambiguous_column
