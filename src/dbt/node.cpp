#include "dbt/node.h"

#include "base/text.h"
#include "dbt/project.h"

namespace pipelint::dbt {

std::string_view kind_name(NodeKind kind) {
  switch (kind) {
    case NodeKind::Model: return "model";
    case NodeKind::Seed: return "seed";
    case NodeKind::Snapshot: return "snapshot";
    case NodeKind::SingularTest: return "test";
    case NodeKind::Analysis: break;
  }
  return "analysis";
}

std::string display_name(const Node& node) {
  return node.version.empty() ? node.name : node.name + ".v" + node.version;
}

std::string subject_of(const Node& node) { return node.package->name + "." + display_name(node); }

std::vector<FileId> files_of(const Node& node) {
  std::vector<FileId> files{node.span.file};
  if (node.entry != nullptr && node.entry->file->path != node.span.file)
    files.push_back(node.entry->file->path);
  return files;
}

std::optional<std::string_view> materialization(const Node& node) {
  if (node.kind != NodeKind::Model) return node.kind == NodeKind::Analysis ? "view" : kind_name(node.kind);
  const ConfigEntry* entry = node.config.entry("materialized");
  const bool is_set = entry != nullptr && !entry->value->is_null();
  if (!node.config.is_complete() && !(is_set && entry->level == ConfigLevel::Inline)) return std::nullopt;
  if (is_set) return node.config.text("materialized");
  return node.is_python ? "table" : "view";
}

std::optional<bool> has_enforced_contract(const Node& node) {
  const Value* contract = node.config.find("contract");
  if (contract != nullptr && contract->is_unknown()) return std::nullopt;
  const Value* enforced = contract != nullptr ? contract->find("enforced") : nullptr;
  if (enforced != nullptr) return enforced->truth();
  return node.properties_complete ? std::optional(false) : std::nullopt;
}

Access access_of(const Node& node) {
  const Value* access = node.config.find("access");
  if (access == nullptr) return node.properties_complete ? Access::Protected : Access::Unknown;
  if (access->text == "private") return Access::Private;
  if (access->text == "public") return Access::Public;
  return access->text == "protected" ? Access::Protected : Access::Unknown;
}

const ColumnEntry* find_column_entry(const Node& node, std::string_view name) {
  for (const ColumnEntry* column : node.column_entries) {
    if (column->quote ? column->name.value == name : equals_ignoring_case(column->name.value, name))
      return column;
  }
  return nullptr;
}

}  // namespace pipelint::dbt
