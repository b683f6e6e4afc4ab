#include "airflow/requirements.h"

#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "workspace/toml.h"

namespace pipelint::airflow {
namespace {

using Names = std::vector<std::string>;
using TomlView = toml::node_view<const toml::node>;

void add_requirement(std::string_view line, Names& names) {
  const auto end = std::ranges::find_if(line, [](char c) { return !is_word_char(c) && c != '-'; });
  if (end != line.begin() && is_letter(line[0]))
    names.push_back(replace_all(to_lower(std::string_view(line.begin(), end)), "-", "_"));
}

// A list of requirements, or a table with one for each key, as Poetry and Pipenv write them.
void add_listed(TomlView listed, Names& names) {
  if (const toml::array* list = listed.as_array()) {
    for (const toml::node& item : *list) add_requirement(item.value_or(std::string_view()), names);
  } else if (const toml::table* table = listed.as_table()) {
    for (const auto& [name, constraint] : *table) {
      if (!TomlView(constraint)["path"]) add_requirement(name.str(), names);
    }
  }
}

Names requirements_in(const toml::table& document) {
  Names names;
  const TomlView poetry = document["tool"]["poetry"];
  for (const TomlView listed :
       {document["project"]["dependencies"], poetry["dependencies"], document["packages"]})
    add_listed(listed, names);
  for (const TomlView groups :
       {document["project"]["optional-dependencies"], document["dependency-groups"], poetry["group"]}) {
    if (!groups.is_table()) continue;
    for (const auto& [name, group] : *groups.as_table())
      add_listed(group.is_table() ? TomlView(group)["dependencies"] : TomlView(group), names);
  }
  return names;
}

}  // namespace

Names read_requirements(const SourceFile& file) {
  const std::string_view path = file.id.path();
  if (is_one_of(paths::file_name(path), {"pyproject.toml", "Pipfile"})) {
    try {
      return requirements_in(toml::parse(file.text));
    } catch (const toml::parse_error&) {
      return {};  // no installer reads it either
    }
  }
  Names names;
  if (!contains(path, "requirements") || !path.ends_with(".txt")) return names;
  for (const std::string_view line : split(file.text, '\n')) add_requirement(trim(line), names);
  return names;
}

}  // namespace pipelint::airflow
