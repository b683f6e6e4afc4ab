#include "dbt/load/project_file.h"

#include "base/text.h"
#include "dbt/load/yaml_value.h"

namespace pipelint::dbt {
namespace {

// A key is a config if it starts with "+" or its value is no mapping; any other is a step down.
ConfigTree read_tree(ValueReader& reader, const yaml::Node& node, Located<std::string> own_key) {
  ConfigTree tree{std::move(own_key)};
  for (const yaml::Entry& entry : node.entries) {
    Located<std::string> key = key_of(entry);
    if (key.value.starts_with('+')) {
      key.value = std::string(trim(std::string_view(key.value).substr(1)));
    } else if (entry.value->is_mapping()) {
      tree.children.push_back(read_tree(reader, *entry.value, std::move(key)));
      continue;
    }
    tree.config.set(std::move(key), reader.read(entry));
  }
  std::sort(tree.children.begin(), tree.children.end(),
            [](const auto& a, const auto& b) { return a.key.value < b.key.value; });
  return tree;
}

ProjectFile read_configs(const RenderContext& context, Inputs& unit, std::shared_ptr<const Layout> layout) {
  ProjectFile file{std::move(layout)};
  const yaml::Node& root = file.layout->yaml->root();
  ValueReader reader(context, &unit);
  const auto section = [&](std::string_view key) { return read_tree(reader, root[key], {}); };
  file.models = section("models");
  file.seeds = section("seeds");
  file.snapshots = section("snapshots");
  file.analyses = section("analyses");
  file.functions = section("functions");
  file.sources = section("sources");
  file.tests = section(root["data_tests"].has_value() ? "data_tests" : "tests");
  file.exposures = section("exposures");
  file.semantic_models = section("semantic-models");
  file.unit_tests = section("unit_tests");
  for (const yaml::Node* item : root["dispatch"].items) {
    const auto name = reader.read_name((*item)["macro_namespace"]);
    if (!name) continue;
    for (const Value& package : reader.read((*item)["search_order"]).items) {
      file.dispatch[name->value].push_back(package.text);
    }
  }
  file.jinja_errors = std::move(reader.jinja_errors);
  file.faults = std::move(reader.faults);
  return file;
}

}  // namespace

const ConfigTree* ConfigTree::child(std::string_view name) const {
  const auto found =
      std::lower_bound(children.begin(), children.end(), name,
                       [](const auto& item, std::string_view key) { return item.key.value < key; });
  return found != children.end() && found->key.value == name ? &*found : nullptr;
}

std::vector<std::string_view> ConfigPath::names() const {
  std::vector<std::string_view> all = folder.empty() ? std::vector<std::string_view>() : split(folder, '/');
  all.insert(all.begin(), package);
  all.push_back(name);
  if (!part.empty()) all.push_back(part);
  return all;
}

void merge_tree(const ConfigTree& tree, const ConfigPath& path, Config& config) {
  const ConfigTree* level = &tree;
  const auto step = [&](std::string_view name, ConfigLevel kind) {
    level = level != nullptr ? level->child(name) : nullptr;
    if (level != nullptr) config.merge(level->config, kind);
  };
  config.merge(tree.config, ConfigLevel::Folder);
  step(path.package, ConfigLevel::Folder);
  for (std::string_view rest = path.folder; level != nullptr && !rest.empty();) {
    const size_t end = std::min(rest.find('/'), rest.size());
    step(rest.substr(0, end), ConfigLevel::Folder);
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  step(path.name, ConfigLevel::Resource);
  if (!path.part.empty()) step(path.part, ConfigLevel::Resource);
}

std::shared_ptr<const ProjectFile> read_project_file(Inputs& inputs, const Settings& settings,
                                                     const RenderContext& context,
                                                     const std::string& folder) {
  return inputs.unit<ProjectFile>(
      context.root_folder + "\n" + folder,
      [&](Inputs& own) { return read_configs(context, own, read_layout(own, settings, folder)); },
      context_facts(context));
}

}  // namespace pipelint::dbt
