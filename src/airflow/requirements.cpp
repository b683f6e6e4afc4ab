#include "airflow/requirements.h"

#include <algorithm>

#include "base/path.h"
#include "base/text.h"

namespace pipelint::airflow {
namespace {

// Poetry and Pipenv write a key for each requirement.
bool is_table_of_requirements(std::string_view header) {
  return header.starts_with("[packages]") ||
         (header.starts_with("[tool.poetry.") && contains(header, "dependencies]"));
}

std::string_view distribution_in(std::string_view text) {
  const auto end = std::ranges::find_if(text, [](char c) { return !is_word_char(c) && c != '-'; });
  return text.empty() || !is_letter(text[0]) ? std::string_view() : std::string_view(text.begin(), end);
}

// Any other string of a list has no version.
std::string_view name_in_list(std::string_view line) {
  const std::string_view name = line.starts_with('"') ? distribution_in(line.substr(1)) : "";
  return !name.empty() && line.find_first_of("<>=~[") == name.size() + 1 ? name : "";
}

}  // namespace

// By lines, since each tool keeps its lists under keys of its own, and some in a newer TOML than we read.
std::vector<std::string> read_requirements(const SourceFile& file) {
  const std::string_view path = file.id.path();
  const bool is_toml = is_one_of(paths::file_name(path), {"pyproject.toml", "Pipfile"});
  if (!is_toml && (!contains(path, "requirements") || !path.ends_with(".txt"))) return {};
  std::vector<std::string> names;
  bool has_keys = false;
  for (std::string_view line : split(file.text, '\n')) {
    line = trim(line);
    if (line.starts_with('[')) has_keys = is_table_of_requirements(line);
    const bool is_local = has_keys && (contains(line, "path =") || contains(line, "path="));
    const std::string_view name = is_toml && !has_keys ? name_in_list(line) : distribution_in(line);
    if (!name.empty() && !is_local) names.push_back(replace_all(to_lower(name), "-", "_"));
  }
  return names;
}

}  // namespace pipelint::airflow
