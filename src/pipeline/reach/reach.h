// All that depends on a dataset, a column or a macro, or that it depends on, as a tree.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/finding.h"
#include "pipeline/reach/data_flow.h"

namespace pipelint::dbt {
struct Macro;
}

namespace pipelint {

// Where a walk starts: a dataset, one of its columns, or a macro.
struct ReachStart {
  Dataset dataset;
  std::string column;                     // in lower case; may be empty
  const dbt::Project* project = nullptr;  // set with `macro`
  const dbt::Macro* macro = nullptr;
};

// How an item and the one above it are tied.
enum class Tie : uint8_t {
  Start,
  Reads,
  Selects,  // a column is passed on or computed from the other
  Star,     // a `*` passes it on
  Filters,  // it is only joined, filtered or grouped on
  MayUse,   // SQL or Python that was not traced lies between
  Tests,
  Configures,
  Exposes,
  Promises,  // by a contract
  Calls,
  Writes,
  Carries,  // Kafka Connect does
};

std::string_view tie_name(Tie tie);  // "selects", "may-use"

struct Reached {
  std::string kind;  // "model", "test", "task", "exposure"...
  std::string name;
  std::string column;  // may be empty
  Tie tie = Tie::Start;
  Span span;  // of the use; upstream, of the definition
  size_t parent = 0;
  size_t depth = 0;
  bool is_repeat = false;  // what lies beyond it is listed at an earlier item
};

struct Reach {
  std::vector<Reached> items;  // the start first, and each after its parent
  std::vector<Unseen> limits;  // where knowledge ends
  bool is_cut = false;         // more lies beyond the depth that was asked for
};

// An item is listed at the least depth that it has.
Reach reach_downstream(const DataFlow& flow, const ReachStart& start, std::optional<size_t> depth);
Reach reach_upstream(const DataFlow& flow, const ReachStart& start, std::optional<size_t> depth);

}  // namespace pipelint
