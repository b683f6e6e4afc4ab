#include "dbt/columns/columns.h"

namespace pipelint::dbt {

NodeColumns::NodeColumns() {
  static const auto unknown = std::make_shared<const sql::Lineage>(sql::Lineage{.gap = sql::Gap{}});
  lineage = unknown;
}

}  // namespace pipelint::dbt
