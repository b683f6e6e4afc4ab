#include "airflow/renamed_modules.h"

#include <algorithm>
#include <set>

#include "base/path.h"
#include "base/text.h"

namespace pipelint::airflow {

std::vector<std::string> scan_definitions(std::string_view text) {
  std::vector<std::string> names;
  for (std::string_view line : split(text, '\n')) {
    const bool is_definition = line.starts_with("def ") || line.starts_with("class ");
    if (is_definition) line.remove_prefix(line.find(' ') + 1);
    const std::string_view name =
        line.substr(0, static_cast<size_t>(std::ranges::find_if_not(line, is_word_char) - line.begin()));
    if (!name.empty() && (is_definition || line.substr(name.size()).starts_with(" = ")))
      names.emplace_back(name);
  }
  return names;
}

std::map<std::string, std::string, std::less<>> find_renamed_modules(const std::vector<Importer>& files) {
  std::set<std::string_view> present;
  std::map<std::string_view, std::set<std::string_view>> wanted;
  std::map<std::string_view, std::vector<const Importer*>> definers;
  for (const Importer& file : files) {
    for (const std::string_view name : split(file.path, '/')) present.insert(paths::stem(name));
    for (const ImportLine& line : *file.imports)
      wanted[line.module].insert(line.names.begin(), line.names.end());
    for (const std::string& name : *file.definitions) definers[name].push_back(&file);
  }
  std::map<std::string, std::string, std::less<>> renamed;
  for (const auto& [module, names] : wanted) {
    if (names.empty() || contains(module, ".") || present.contains(module)) continue;
    std::set<std::string_view> fitting;
    for (const Importer* file : definers[*names.begin()]) {
      const auto defines = [&](std::string_view name) { return has_item(*file->definitions, name); };
      const bool wraps_it = std::ranges::any_of(
          *file->imports, [name = module](const ImportLine& line) { return line.module == name; });
      if (!wraps_it && std::ranges::all_of(names, defines)) fitting.insert(file->path);
    }
    if (fitting.size() == 1) renamed.emplace(module, *fitting.begin());
  }
  return renamed;
}

}  // namespace pipelint::airflow
