#include "lang/sql/lineage.h"

#include "base/text.h"

namespace pipelint::sql {

const Column* Lineage::find(std::string_view name) const {
  for (const Column& column : columns) {
    if (equals_ignoring_case(column.name, name)) return &column;
  }
  return nullptr;
}

}  // namespace pipelint::sql
