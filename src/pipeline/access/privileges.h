// Which role may do what with a table, by the grants of Snowflake's DDL, of Terraform and of dbt.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "pipeline/pipeline.h"
#include "warehouse/grants.h"

namespace pipelint::graph {
struct Table;
}

namespace pipelint::access {

using warehouse::Grant;

struct Securable {
  warehouse::ObjectName name;
  const graph::Table* table = nullptr;  // if the repository defines or builds it
};

struct Holding {
  const Grant* grant = nullptr;  // one that certainly gives it
  bool is_possible = false;      // some grant does, or may
};

// Whether each run of dbt makes the table anew, without the grants that it had.
bool loses_grants(const graph::Table& table);

// It points into the pipeline.
class Privileges {
 public:
  explicit Privileges(const Pipeline& pipeline);

  const std::vector<Grant>& grants() const { return grants_; }  // those that stand

  // With `lastingly`, a grant that a rebuild of the table takes away does not count.
  Holding may_select(const std::string& role, const Securable& table, bool lastingly = false) const;

  bool certainly_covers(const Grant& grant, const Securable& table) const;

  // The role itself, PUBLIC, and all that it is certainly granted.
  std::set<std::string> roles_of(const std::string& role) const;

  // Whether the repository gives privileges to this role by name, and on tables of this database.
  bool manages(const std::string& role, const std::string& database) const;

  // The REVOKE that took a grant of the role's on the table; else null.
  const Grant* revocation(const std::string& role, const Securable& table) const;

 private:
  enum class Cover : uint8_t { No, Perhaps, Yes };

  void add_dbt_grants(const Pipeline& pipeline);
  void apply(const Grant& grant);
  Cover cover_of(const Grant& grant, const Securable& table) const;
  bool is_overridden(const Grant& grant, const Securable& table) const;
  std::set<std::string> closure_of(const std::string& role, bool with_possible) const;

  std::vector<Grant> grants_;
  std::vector<Grant> revocations_;
};

}  // namespace pipelint::access
