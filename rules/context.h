// What a check may read besides its subject.
#pragma once

#include <functional>

#include "pipeline/pipeline.h"
#include "rules/derived.h"
#include "workspace/settings.h"

namespace pipelint::rules {

// What all the checks of one analysis share.
struct Workspace {
  const Pipeline& pipeline;
  const Settings& settings;
  const Pipeline* base = nullptr;
  std::function<bool(FileId)> is_edited;
  const Scope& fixes_for;
  DerivedValues& derived_values;
};

// A check runs in a unit, and each of these records what it hands out. So the findings in a project or a DAG
// file are reused until it changes, unless the check has looked beyond it.
class Context {
 public:
  Context(const Workspace& workspace, Inputs& inputs)
      : settings(workspace.settings), workspace_(workspace), inputs_(inputs) {}

  const Settings& settings;

  const Pipeline& pipeline() const { return whole().pipeline; }
  const Pipeline* base() const { return whole().base; }  // before the change, under --base; else null

  // With a base: whether the change adds, edits or deletes a file.
  bool is_edited(FileId file) const { return whole().is_edited(file); }
  bool exists(FileId file) const { return inputs_.read(file.path()) != nullptr; }

  bool has_soda_checks() const;
  const Scope& fixes_for() const;  // a fix that is costly to make is needed only in these files

  // For work that is worth a unit of its own.
  Inputs& inputs() const { return inputs_; }

  // What a check of one subject needs to know of all, worked out at the first call and shared from then on.
  template <class T>
  const T& derived(T (*derive)(const Pipeline&)) const {
    return workspace_.derived_values.get(derive, pipeline());
  }

  // The same, for the subject's own project.
  template <class T, class Part>
  const T& derived(T (*derive)(const Part&), const Part& part) const {
    return workspace_.derived_values.get(derive, part);
  }

 private:
  const Workspace& whole() const {
    inputs_.use_everything();
    return workspace_;
  }

  const Workspace& workspace_;
  Inputs& inputs_;
};

// Of the facts that a Context records. Findings that were made with fixes for `fixes_for` can be reused.
FactHashes context_facts(const Workspace& workspace, const Scope& fixes_for);

}  // namespace pipelint::rules
