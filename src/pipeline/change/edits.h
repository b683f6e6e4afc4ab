// What a change does to each dbt node itself, before anything is passed downstream.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/source.h"
#include "lang/sql/outline.h"
#include "pipeline/pipeline.h"

namespace pipelint::dbt {
struct Consumer;
struct Node;
struct Project;
struct Test;
}  // namespace pipelint::dbt

namespace pipelint {

// One side of a change.
struct Revision {
  const Pipeline& pipeline;
  std::function<SourcePtr(FileId)> source;
};

struct NodeEdit {
  const dbt::Node* before = nullptr;  // null for a node that is new
  const dbt::Node* node = nullptr;
  sql::Difference data;
  bool is_sql_edited = false;
  std::vector<std::string> config_keys;  // those whose values differ
};

// Comments and spacing are no edit. What is not known counts as one if any Jinja that it may come from
// differs.
struct Edits {
  std::vector<NodeEdit> nodes;  // of those that may be enabled
  std::vector<const dbt::Test*> tests;
  std::vector<const dbt::Consumer*> unit_tests;
};

Edits find_edits(const Revision& before, const Revision& after);

// Of each form of its SQL, for the first run and for later ones.
std::vector<sql::Outline> outlines_of(const dbt::Node& node, const Pipeline& pipeline);

// Whether SQL that is not known, and so may use any column, stands outside its strings and names.
bool has_hole(const dbt::Node& node);

// The same, or a value that a macro writes may be made of one of these columns.
bool may_hide_use_of(const dbt::Node& node, const sql::NameSet& columns);

}  // namespace pipelint
