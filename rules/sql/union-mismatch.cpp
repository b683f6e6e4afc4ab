#include "rules/sql/helpers/faults.h"

namespace pipelint::rules::sql_union_mismatch {

Declaration declare() { return declare_sql_rule(sql::FaultKind::UnionMismatch); }

}  // namespace pipelint::rules::sql_union_mismatch
