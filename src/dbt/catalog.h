// Reads the catalog.json that `dbt docs generate` writes.
#pragma once

#include <string>
#include <vector>

#include "base/hash.h"
#include "base/source.h"

namespace pipelint::dbt {

struct Catalog {
  struct Table {
    std::string name;                  // in the warehouse
    std::vector<std::string> columns;  // in their order, without the fields of structs
  };

  std::string date;          // "2025-03-01"; empty when it gives none
  StringMap<Table> sources;  // by source_id()
  std::string problem;       // why the file is of no use, in words that follow its name
};

Catalog parse_catalog(const SourceFile& file);

}  // namespace pipelint::dbt
