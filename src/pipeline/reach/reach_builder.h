// The bookkeeping of a breadth-first walk, which both directions share.
#pragma once

#include <deque>
#include <set>

#include "pipeline/reach/reach.h"

namespace pipelint {

class ReachBuilder {
 public:
  // An item from which the walk goes on.
  struct Step {
    size_t item = 0;
    ReachStart from;
  };

  ReachBuilder(const ReachStart& start, std::optional<size_t> depth);

  std::optional<Step> next();

  // Gives its index; nothing if the parent has it already, or it lies too deep.
  std::optional<size_t> add_leaf(size_t parent, Reached item);

  // Adds an item for `from`, and goes on from there unless the walk has been there.
  void add_branch(size_t parent, const ReachStart& from, Tie tie, Span span);

  void add_limit(Span span, std::string reason);
  void add_limits(const std::vector<Unseen>& limits) {
    for (const Unseen& limit : limits) add_limit(limit.span, limit.reason);
  }

  Reach finish() && { return std::move(reach_); }

 private:
  Reach reach_;
  std::optional<size_t> depth_;
  std::deque<Step> waiting_;
  std::set<std::tuple<Dataset, std::string, const dbt::Macro*>> visited_;
  std::set<std::tuple<size_t, std::string, std::string, std::string>> listed_;
  std::set<std::pair<Span, std::string>> limits_;
};

// Unset for a table that the repository only names.
Span definition_of(const ReachStart& start);

// Splits "task `export` of DAG `daily`" into its kind and "export of DAG daily".
Reached item_described_as(std::string_view description, Tie tie, Span span);

}  // namespace pipelint
