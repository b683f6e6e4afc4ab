// The jobs whose Snowflake role the repository names, and the tables that they read with it.
#pragma once

#include <string>
#include <vector>

#include "pipeline/access/privileges.h"

namespace pipelint::dbt {
struct Project;
}

namespace pipelint::access {

struct RoleRead {
  Located<std::string> role;
  std::string reader;   // "model `orders`"
  std::string subject;  // of the project or the task
  Span span;
  Securable table;
};

// One for each project or task, and each table that it reads and does not build.
std::vector<RoleRead> reads_with_roles(const Pipeline& pipeline);

struct RoleUser {
  Located<std::string> role;
  std::vector<Span> places;  // whose owners it works for: a task, or each model of a project
};

std::vector<RoleUser> role_users(const Pipeline& pipeline);

}  // namespace pipelint::access
