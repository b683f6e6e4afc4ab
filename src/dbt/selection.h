#pragma once

#include <cstdint>
#include <string>
#include <vector>

// dbt's node selection.
namespace pipelint::dbt {

struct Project;

// The selection flags of one dbt command. With none, it means the default selector, or everything.
struct SelectionRequest {
  std::vector<std::string> select;   // --select or --models; a space is a union, a comma an intersection
  std::vector<std::string> exclude;  // --exclude
  std::string selector;              // --selector, which overrides the other two
  std::string indirect_selection;    // --indirect-selection; empty is "eager"
};

// Maybe: it turns on `state:` or the like, or on a tag, a ref or a file that is not known.
enum class Selected : uint8_t { No, Maybe, Yes };

// What `dbt ls` would list. A command then keeps its own kinds: `dbt run` the models, say.
struct Selection {
  // One for each of the project's, in its order.
  std::vector<Selected> nodes;
  std::vector<Selected> sources;
  std::vector<Selected> tests;
  std::vector<Selected> exposures;
  std::vector<Selected> unit_tests;

  // True when something that the project does not show may be selected too: a node of an absent
  // package, or a metric.
  bool may_hold_more = false;

  // The terms of `select`, or of the selector, that certainly match nothing: "tag:houry".
  std::vector<std::string> unmatched;

  // Why dbt refuses the request: an unknown method or selector, say. Nothing is then selected.
  std::string error;
};

Selection select_nodes(const Project& project, const SelectionRequest& request);

// Those of selectors.yml.
std::vector<std::string> selector_names(const Project& project);

}  // namespace pipelint::dbt
