#include "dbt/catalog.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace pipelint::dbt {
namespace {

using Json = nlohmann::json;

const Json& member_of(const Json& object, const char* key) {
  static const Json none;
  const auto found = object.find(key);
  return found != object.end() ? *found : none;
}

std::string string_in(const Json& object, const char* key) {
  const Json& value = member_of(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

std::vector<std::string> catalog_columns(const Json& columns) {
  std::vector<std::pair<double, std::string>> numbered;
  for (const auto& [name, column] : columns.items()) {
    const Json& index = member_of(column, "index");
    // BigQuery lists each field after its struct.
    const size_t dot = name.find('.');
    if (dot == std::string::npos || !columns.contains(name.substr(0, dot)))
      numbered.emplace_back(index.is_number() ? index.get<double>() : 0, name);
  }
  std::ranges::sort(numbered);
  std::vector<std::string> names;
  names.reserve(numbered.size());
  for (auto& [index, name] : numbered) names.push_back(std::move(name));
  return names;
}

bool is_iso_date(std::string_view text) {
  return text.size() == 10 && std::ranges::all_of(text, [](char c) { return is_digit(c) || c == '-'; });
}

}  // namespace

Catalog parse_catalog(const SourceFile& file) {
  if (!file.problem.empty()) return {.problem = file.problem};
  const Json root = Json::parse(file.text, nullptr, false);
  if (root.is_discarded()) return {.problem = "is not JSON"};
  const Json& metadata = member_of(root, "metadata");
  const Json& sources = member_of(root, "sources");
  // A manifest has sources too, with the columns that someone chose to describe.
  if (!sources.is_object() || root.contains("macros") ||
      contains(string_in(metadata, "dbt_schema_version"), "manifest"))
    return {.problem = "is not a catalog.json of dbt"};
  Catalog catalog;
  if (std::string date = string_in(metadata, "generated_at").substr(0, 10); is_iso_date(date))
    catalog.date = std::move(date);
  for (const auto& [id, table] : sources.items()) {
    const Json& columns = member_of(table, "columns");
    if (columns.is_object() && !columns.empty())
      catalog.sources[id] = {string_in(member_of(table, "metadata"), "name"), catalog_columns(columns)};
  }
  return catalog;
}

}  // namespace pipelint::dbt
