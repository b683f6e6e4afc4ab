#pragma once

#include <string>
#include <vector>

#include "dbt/keys/keys.h"

namespace pipelint::dbt {

// A column that points at a parent's key and that no relationships test covers, at the first model
// that has it.
struct ForeignKey {
  // Strongest first.
  enum class Evidence : uint8_t {
    Constraint,
    Join,
    NameAndSource,
    DistantJoin,        // only some of the column's rows, downstream, are joined to another system's key
    FilteringJoin,      // an inner join that takes nothing from the parent, so that no orphan can get through
    JoinToUntestedKey,  // the parent may be a side table that has rows for only some values
    NameOfUntestedId,   // an `id` that nothing tests need not be what the column holds
    Name,
  };

  const Node* node = nullptr;
  std::string column;  // in lower case

  const Node* parent = nullptr;  // null for a constraint that names no model of the project
  std::string parent_column;
  Span parent_key_span;  // what makes that column the parent's key

  Evidence evidence = Evidence::Name;
  Span evidence_span;                     // the constraint or the join
  const Source* common_source = nullptr;  // for the evidence of a name

  // Where the evidence is: the column itself, or a copy of it downstream.
  const Node* seen_in = nullptr;
  std::string seen_as;

  Span later_test;     // a relationships test on a copy downstream
  Span disabled_test;  // a relationships test of its own that does not run

  bool is_strong() const { return evidence <= Evidence::NameAndSource && !later_test; }
};

// In build order.
std::vector<ForeignKey> find_untested_foreign_keys(const Project& project,
                                                   const OtherChecks& other_checks = nullptr);

}  // namespace pipelint::dbt
