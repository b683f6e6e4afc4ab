#include "rules/dbt/helpers/listed_columns.h"
#include "rules/sql/helpers/faults.h"

namespace pipelint::rules::sql_ambiguous_column {

Declaration declare() { return with_listed_columns(declare_sql_rule(sql::FaultKind::AmbiguousColumn)); }

}  // namespace pipelint::rules::sql_ambiguous_column
