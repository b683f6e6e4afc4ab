#include "rules/sql/helpers/faults.h"

namespace pipelint::rules::sql_syntax_error {

Declaration declare() { return declare_sql_rule(sql::FaultKind::Syntax); }

}  // namespace pipelint::rules::sql_syntax_error
