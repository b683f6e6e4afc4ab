#include "workspace/settings_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "workspace/discovery.h"
#include "workspace/mount_tree.h"
#include "workspace/settings_parser.h"

namespace pipelint {
namespace {

SourcePtr settings_file_in(Inputs& inputs, std::string_view folder) {
  for (const std::string_view name : {"pipelint.toml", "pyproject.toml"}) {
    const std::string path = paths::join(folder, name);
    SourcePtr file = inputs.kind(path) != EntryKind::Missing ? inputs.read(path) : nullptr;
    if (file && is_settings_file(*file)) return file;
  }
  return nullptr;
}

// Outer folders come first, so that inner ones override them.
std::set<std::string> nested_folders(const Discovery& discovery) {
  std::set<std::string> folders;
  for (const std::string& path : discovery.files) {
    if (is_one_of(paths::file_name(path), {"pipelint.toml", "pyproject.toml"}) && !find_mount(path)) {
      folders.emplace(paths::parent(path));
    }
  }
  folders.erase("");
  return folders;
}

}  // namespace

bool is_settings_file(const SourceFile& file) {
  return paths::file_name(file.id.path()) != "pyproject.toml" || contains(file.text, "tool.pipelint");
}

std::shared_ptr<const Settings> load_settings(Inputs& inputs, const SourcePtr& config, const Scope& named) {
  auto settings = std::make_shared<Settings>();
  settings->named = named;
  for (const std::string& path : named.paths) settings->hash = hash_combine(settings->hash, hash_text(path));
  if (config) {
    parse_settings(*config, SettingsReach::Workspace, *settings);
    return settings;
  }
  if (const SourcePtr file = settings_file_in(inputs, ""))
    parse_settings(*file, SettingsReach::Workspace, *settings);
  const auto folders = inputs.unit<std::set<std::string>>(
      fmt::format("settings folders {}", settings->hash),
      [&](Inputs& own) { return nested_folders(*discover(own, *settings)); });
  for (const std::string& folder : *folders) {
    if (const SourcePtr file = settings_file_in(inputs, folder))
      parse_settings(*file, SettingsReach::Folder, *settings);
  }
  return settings;
}

}  // namespace pipelint
