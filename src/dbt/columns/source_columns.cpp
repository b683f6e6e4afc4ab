#include "dbt/columns/source_columns.h"

#include <fmt/core.h>

#include "base/text.h"
#include "dbt/columns/node_lineage.h"
#include "dbt/project.h"

namespace pipelint::dbt {

std::string source_id(const Source& source) {
  return fmt::format("source.{}.{}.{}", source.package->name, source.source_name(), source.name());
}

SourceColumns list_columns(const std::vector<std::string>& names, std::string basis, Span place) {
  SourceColumns listed{.basis = std::move(basis), .place = place};
  StringSet seen;
  for (const std::string& name : names) {
    if (seen.insert(to_lower(name)).second) listed.lineage.columns.push_back({to_lower(name), name});
  }
  listed.hash = hash_columns(listed.lineage);
  return listed;
}

}  // namespace pipelint::dbt
