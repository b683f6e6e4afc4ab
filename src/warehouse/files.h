// Finds and reads the SQL and Terraform files that define warehouse objects.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "warehouse/terraform.h"
#include "workspace/inputs.h"

namespace pipelint::warehouse {

struct SqlFile {
  FileId file;
  Order order = Order::Loose;
  bool runs_once = false;  // a migration, and no script that is run again
  std::shared_ptr<const Script> script;
};

// The definitions that a repository holds outside dbt.
struct Files {
  std::vector<SqlFile> sql;  // as they apply: loose scripts, versioned migrations, repeatable ones
  bool sql_is_snowflake = false;
  std::vector<std::shared_ptr<const TerraformModule>> terraform;
  std::vector<Grant> grants;  // in the order in which they apply
  std::vector<Unseen> unseen;
};

// Whether it is a SQL or Terraform file.
bool may_define(std::string_view path);

// Of the SQL among `paths`, it parses only what may be Snowflake's or define an Iceberg table.
// `known_snowflake` says that SQL elsewhere in the repository has shown which warehouse this is.
Files read_files(Inputs& inputs, const std::vector<std::string>& paths, bool known_snowflake);

void apply_files(const Files& files, CatalogBuilder& builder);

}  // namespace pipelint::warehouse
