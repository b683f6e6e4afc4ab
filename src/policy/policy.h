// A team's own rule. docs/policies.md describes the file.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/finding.h"
#include "base/glob.h"

namespace re2 {
class RE2;
}

namespace pipelint::policy {

enum class Kind { Model, Seed, Snapshot, Column, Source, Exposure, Dag, Task };

enum class Key {
  // One value each; a list in a policy gives alternatives.
  Kind,
  Name,
  Path,
  Access,
  Materialized,
  Operator,
  Domain,
  Owner,
  // Several values each.
  Tag,
  Test,
  Meta,
  Config,
  Argument,
  // True or false.
  Description,
  Contract,
  Freshness,
  Reconciled,
  OtherDomain,
  // A condition on neighbours.
  Parent,
  Column,
  DependsOn,
  UsedBy,
  ConflictsWith,
  Merges,
};

struct Pattern {
  std::string text;
  std::shared_ptr<const re2::RE2> regex;  // null for a path
  IgnorePatterns glob;
};

struct Clause;
using Condition = std::vector<Clause>;  // all must hold

struct Clause {
  Key key = Key::Kind;
  std::vector<Pattern> patterns;
  bool wanted = true;
  Condition nested;
};

struct Policy {
  std::string name;  // with its family
  std::string description;
  std::string help;
  Severity severity = Severity::Warning;
  Condition select;
  std::vector<Condition> exceptions;
  Condition require;
  Condition forbid;
};

struct Spelling {
  std::string_view name;
  Key key;
  std::vector<Kind> kinds;  // that have it; all, when empty
};

const std::vector<Spelling>& spellings();
const std::vector<std::string>& kind_names();  // in the order of Kind

inline std::string_view name_of(Key key) { return spellings()[static_cast<size_t>(key)].name; }
inline const std::string& name_of(Kind kind) { return kind_names()[static_cast<size_t>(kind)]; }
inline bool has_several_values(Key key) { return key >= Key::Tag && key <= Key::Argument; }
inline bool is_flag(Key key) { return key >= Key::Description && key <= Key::OtherDomain; }
inline bool is_about_neighbours(Key key) { return key >= Key::Parent; }

}  // namespace pipelint::policy
