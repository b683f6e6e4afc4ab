// What each release of Airflow offers, from the generated tables in src/airflow/data.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash.h"

namespace pipelint::airflow {

struct Release {
  int major = 0;
  int minor = 0;
  int patch = 0;

  auto operator<=>(const Release&) const = default;
};

// A set of the releases that the tables describe: one bit for each, the oldest lowest.
using Releases = uint64_t;

// Names, each with the releases that have it.
using NameTable = std::map<std::string, Releases, std::less<>>;

Releases releases_with(const NameTable& table, std::string_view name);
std::vector<std::string> names_in(const NameTable& table, Releases releases);

struct ModuleFacts {
  Releases releases = 0;
  NameTable names;
  StringMap<std::string> aliases;  // "DummyOperator" stands for "EmptyOperator"
};

// An operator's keywords leave out those of BaseOperator.
struct Signature {
  Releases releases = 0;
  NameTable accepted;
  NameTable required;
};

struct Catalog {
  std::vector<Release> releases;
  std::map<std::string, ModuleFacts, std::less<>> modules;
  StringMap<Signature> signatures;  // by the class's own name, or "@task.bash"

  NameTable trigger_rules;
  NameTable context_keys;
  NameTable dated_keys;  // of the context, which a run with no logical date lacks
  NameTable macros;
  NameTable filters;
  NameTable unmappable;     // keywords of BaseOperator
  NameTable refused_types;  // "BaseOperator.execution_timeout:int"

  // Null when the tables do not describe it.
  const ModuleFacts* module(std::string_view name) const;
  const Signature* signature(std::string_view name) const;

  // The releases on which `from module import name` works, or `import module` if the name is empty.
  // Nothing when no release is known to have it.
  std::optional<Releases> importable(std::string_view module_name, std::string_view name) const;

  Releases read_releases(std::string_view text) const;  // "2.4.3-2.11.2,3.1.0", or "-" for none
  Releases between(Release low, Release high) const;    // both included
  Releases of_major(int major) const;
  Releases all() const { return (Releases{1} << releases.size()) - 1; }
};

const Catalog& catalog();

// The cells of each row of a file in src/airflow/data.
std::vector<std::vector<std::string_view>> read_table(std::string_view name);

// Reads "2", "2.10" or "2.10.5", ignoring what follows; `missing` stands for each part left out.
std::optional<Release> parse_release(std::string_view text, int missing = 0);

}  // namespace pipelint::airflow
