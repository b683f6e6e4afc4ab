#include "rules/focus.h"

#include <algorithm>

#include "dbt/model.h"

namespace pipelint::rules {
namespace {

using Files = std::unordered_set<FileId>;

// Any other file (a macro, dbt_project.yml, a Soda check) may have a place in a finding about any node.
bool are_all_of_nodes(Files files, const dbt::Repository& dbt) {
  for (const auto& project : dbt.projects) {
    for (const dbt::Node& node : project->nodes) files.erase(node.span.file);
    for (const dbt::Package& package : project->packages) {
      for (const auto& file : package.properties) files.erase(file->path);
    }
  }
  return files.empty();
}

}  // namespace

Focus::Focus(const dbt::Repository& dbt, const Scope& scope) {
  if (scope.is_everything()) return;
  Files files;
  for (const std::string& path : scope.paths) files.emplace(path);
  if (!are_all_of_nodes(files, dbt)) return;

  auto& nodes = nodes_.emplace();
  const auto is_described_there = [&](const dbt::Entry* entry) {
    return entry != nullptr && files.contains(entry->file->path);
  };
  const auto leads_there = [&](const dbt::Ref& ref) {
    return ref.source != nullptr ? is_described_there(ref.source->entry) : nodes.contains(ref.node);
  };
  for (const auto& project : dbt.projects) {
    for (const dbt::Node* node : project->build_order) {
      // Without a stamp, its ancestors do not all come before it.
      if (node->stamp == 0 || files.contains(node->span.file) || is_described_there(node->entry) ||
          std::any_of(node->refs.begin(), node->refs.end(), leads_there))
        nodes.insert(node);
    }
  }
}

}  // namespace pipelint::rules
