#include "airflow/catalog.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/embedded.h"
#include "base/text.h"

namespace pipelint::airflow {
namespace {

using Row = std::vector<std::string_view>;

void add_names(NameTable& table, std::string_view names, Releases releases) {
  if (releases == 0) return;
  for (const std::string_view name : split(names, ' ')) table.emplace(name, releases);
}

void read_imports(Catalog& tables) {
  for (const Row& row : read_table("imports.tsv")) {
    ModuleFacts& module = tables.modules[std::string(row[0])];
    const Releases releases = tables.read_releases(row[1]);
    if (row.size() == 2) {
      module.releases = releases;
      continue;
    }
    for (const std::string_view name : split(row[2], ' ')) {
      const size_t equals = name.find('=');
      module.names.emplace(name.substr(0, equals), releases);
      if (equals != std::string_view::npos)
        module.aliases.emplace(name.substr(0, equals), name.substr(equals + 1));
    }
  }
}

void read_signatures(Catalog& tables) {
  for (const Row& row : read_table("signatures.tsv")) {
    Signature& signature = tables.signatures[std::string(row[0])];
    if (row.size() == 3) {
      signature.releases = tables.read_releases(row[1]);
      continue;
    }
    add_names(signature.accepted, row[3], tables.read_releases(row[1]));
    add_names(signature.required, row[3], tables.read_releases(row[2]));
  }
}

Catalog read_catalog() {
  Catalog tables;
  for (const Row& row : read_table("releases.tsv")) tables.releases.push_back(*parse_release(row[0]));
  read_imports(tables);
  read_signatures(tables);
  const std::map<std::string_view, NameTable*> constants{{"trigger-rule", &tables.trigger_rules},
                                                         {"context-key", &tables.context_keys},
                                                         {"dated-key", &tables.dated_keys},
                                                         {"macro", &tables.macros},
                                                         {"filter", &tables.filters},
                                                         {"unmappable", &tables.unmappable},
                                                         {"refused-type", &tables.refused_types}};
  for (const std::string_view name : {"constants.tsv", "templates.tsv"}) {
    for (const Row& row : read_table(name))
      add_names(*constants.at(row[0]), row[2], tables.read_releases(row[1]));
  }
  return tables;
}

}  // namespace

std::vector<Row> read_table(std::string_view name) {
  std::vector<Row> rows;
  for (const std::string_view line : split(embedded_file("airflow/data/" + std::string(name)), '\n')) {
    if (!line.empty() && line[0] != '#') rows.push_back(split(line, '\t'));
  }
  return rows;
}

Releases releases_with(const NameTable& table, std::string_view name) {
  const auto found = table.find(name);
  return found == table.end() ? 0 : found->second;
}

std::vector<std::string> names_in(const NameTable& table, Releases releases) {
  std::vector<std::string> names;
  for (const auto& [name, having] : table) {
    if ((having & releases) != 0) names.push_back(name);
  }
  return names;
}

const ModuleFacts* Catalog::module(std::string_view name) const {
  const auto found = modules.find(name);
  return found == modules.end() ? nullptr : &found->second;
}

const Signature* Catalog::signature(std::string_view name) const {
  const auto found = signatures.find(name);
  return found == signatures.end() ? nullptr : &found->second;
}

std::optional<Releases> Catalog::importable(std::string_view module_name, std::string_view name) const {
  const ModuleFacts* facts = module(module_name);
  if (facts == nullptr) return std::nullopt;
  if (name.empty() || name == "*") return facts->releases;
  const ModuleFacts* inner = module(std::string(module_name) + "." + std::string(name));
  const Releases found = releases_with(facts->names, name) | (inner == nullptr ? 0 : inner->releases);
  return found == 0 ? std::nullopt : std::optional(found);
}

Releases Catalog::read_releases(std::string_view text) const {
  Releases found = 0;
  for (const std::string_view range : split(text, ',')) {
    const std::vector<std::string_view> ends = split(range, '-');
    if (const auto low = parse_release(ends.front())) found |= between(*low, *parse_release(ends.back()));
  }
  return found;
}

Releases Catalog::between(Release low, Release high) const {
  const auto before = [&](auto place) { return (Releases{1} << (place - releases.begin())) - 1; };
  return before(std::ranges::upper_bound(releases, high)) & ~before(std::ranges::lower_bound(releases, low));
}

Releases Catalog::of_major(int major) const {
  return between({major, 0, 0}, {major, std::numeric_limits<int>::max(), 0});
}

const Catalog& catalog() {
  static const Catalog tables = read_catalog();
  return tables;
}

std::optional<Release> parse_release(std::string_view text, int missing) {
  std::array<int, 3> parts{missing, missing, missing};
  size_t count = 0;
  for (size_t at = 0; count < parts.size() && at < text.size() && is_digit(text[at]); ++at) {
    int& part = parts[count++];
    for (part = 0; at < text.size() && is_digit(text[at]); ++at)
      part = std::min(part * 10 + (text[at] - '0'), 9999);
    if (at == text.size() || text[at] != '.') break;
  }
  if (count == 0) return std::nullopt;
  return Release{parts[0], parts[1], parts[2]};
}

}  // namespace pipelint::airflow
