// Snowflake's grants and revocations, as SQL states them.
#pragma once

#include <string>
#include <vector>

#include "warehouse/script.h"

namespace pipelint::warehouse {

// Names are as in ObjectName, and hold a placeholder where they are not known.
struct Grant {
  enum class Reach : uint8_t { Object, All, Future };
  enum class Origin : uint8_t { Script, Declared };  // Terraform and dbt take back what is no longer declared

  std::string role;
  std::vector<std::string> privileges;  // in lower case: "select", "all", "create table"
  std::string type;                     // in the singular: "table", "dynamic table", "schema", "role"
  Reach reach = Reach::Object;
  ObjectName
      object;  // of a schema or database, or of all in one, the name is empty; of a role, its name alone
  Span span;
  Origin origin = Origin::Script;
  bool revokes = false;
  bool is_in_migration = false;
  bool is_applied_by_dbt = false;  // after each build
};

std::string unknown_name();

// Of anything, to any role: what stands for code that may make grants, and is not understood.
Grant unknown_grant(Span span);

// From "db.schema", or with `is_database` from "db".
ObjectName container_named(std::string_view text, bool is_database, const ObjectName& context = {});

// Adds those of the steps, in their order. A grant to a user or a share is left out.
void add_grants(const std::vector<Step>& steps, std::vector<Grant>& grants);

}  // namespace pipelint::warehouse
