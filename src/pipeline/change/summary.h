// What a change does, in the terms that its reviewer cares about.
#pragma once

#include <string>
#include <vector>

#include "pipeline/change/edits.h"
#include "pipeline/impact/impact.h"

namespace pipelint {

// Names stand in backticks in both texts.
struct ChangeNote {
  std::string subject;  // "model `orders`"
  std::string change;   // "renamed to `sales`"
  Span span;            // after the change; for what is gone, before it
};

struct ChangeSummary {
  std::vector<ChangeNote> notes;  // all but lost and added columns, which `columns` has
  Impact columns;
  std::vector<ChangeNote> full_refreshes;  // with why

  std::vector<const dbt::Node*> edited;      // models, seeds and snapshots
  std::vector<const dbt::Node*> downstream;  // the others that it affects
  std::vector<const dbt::Consumer*> exposures;

  bool is_empty() const {
    return notes.empty() && columns.lost.empty() && columns.added.empty() && edited.empty();
  }
};

ChangeSummary summarize_change(const Revision& before, const Revision& after);

// The DAGs, tasks and schedules that differ.
std::vector<ChangeNote> dag_notes(const Pipeline& before, const Pipeline& after);

}  // namespace pipelint
