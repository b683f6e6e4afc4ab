#include "dbt/load/package_files.h"

#include <fmt/core.h>

#include <map>

#include "base/path.h"
#include "base/text.h"
#include "lang/yaml/yaml.h"

namespace pipelint::dbt {
namespace {

using Extensions = std::initializer_list<std::string_view>;

class FileFinder {
 public:
  FileFinder(Inputs& inputs, const Layout& layout, bool jinja_extensions)
      : inputs_(inputs), layout_(layout), jinja_extensions_(jinja_extensions) {
    if (const SourcePtr file = inputs.read(paths::join(layout.folder, ".dbtignore"))) {
      ignored_ = IgnorePatterns(file->text);
    }
  }

  // A file under two of the folders counts once.
  std::vector<PackageFile> find(const std::vector<std::string>& folders, Extensions extensions) {
    std::map<std::string_view, PackageFile> found;
    for (const std::string& folder : folders) {
      for (const std::string& path : files_under(folder)) {
        const std::string_view plain = without_jinja_extension(path);
        const bool wanted =
            std::any_of(extensions.begin(), extensions.end(),
                        [&](std::string_view extension) { return paths::has_extension(plain, extension); });
        if (!wanted) continue;
        const std::string_view below = std::string_view(path).substr(folder.empty() ? 0 : folder.size() + 1);
        found[path] = {FileId(path), std::string(paths::stem(plain)), std::string(paths::parent(below))};
      }
    }
    std::vector<PackageFile> files;
    files.reserve(found.size());
    for (auto& [path, file] : found) files.push_back(std::move(file));
    return files;
  }

  std::vector<Unseen> unseen;
  StringMap<FileId> ignored_models;

 private:
  std::string_view without_jinja_extension(std::string_view path) const {
    for (const std::string_view extension : {".j2", ".jinja", ".jinja2"}) {
      if (!jinja_extensions_ || !path.ends_with(extension)) continue;
      const std::string_view plain = path.substr(0, path.size() - extension.size());
      if (paths::has_extension(plain, ".sql") || paths::has_extension(plain, ".md")) return plain;
    }
    return path;
  }

  const std::vector<std::string>& files_under(const std::string& folder) {
    const auto [listed, is_new] = listed_.try_emplace(folder);
    if (!is_new) return listed->second;
    std::vector<std::string> all{folder};
    if (inputs_.kind(folder) == EntryKind::Folder) all = inputs_.files_under(folder);
    for (std::string& path : all) {
      const std::string_view name = paths::file_name(path);
      if (name.starts_with('.') || name.starts_with('#') || name.starts_with('~')) continue;
      if (!ignored_.empty() && ignored_.covers(paths::relative(path, layout_.folder))) {
        if (paths::has_extension(path, ".sql")) ignored_models.emplace(paths::stem(path), FileId(path));
        continue;
      }
      if (contains(name, ".") && path != folder) {
        listed->second.push_back(std::move(path));
      } else if (const EntryKind kind = inputs_.kind(path);
                 kind == EntryKind::Unreachable || kind == EntryKind::Folder) {
        unseen.push_back({{FileId(path)}, "this may be a folder of the dbt project, and it cannot be read"});
      }
    }
    return listed->second;
  }

  Inputs& inputs_;
  const Layout& layout_;
  bool jinja_extensions_;
  IgnorePatterns ignored_;
  StringMap<std::vector<std::string>> listed_;
};

std::string below(std::string_view folder, std::string_view name) {
  return folder.empty() || name.empty() ? std::string(folder).append(name)
                                        : std::string(folder).append("/").append(name);
}

// dbt drops one name from the front of the path, however many the model path has.
std::string test_folder(const Layout& layout, const PackageFile& file) {
  const std::string path = paths::relative(file.id.path(), layout.folder);
  return std::string(paths::parent(std::string_view(path).substr(path.find('/') + 1)));
}

std::vector<std::string> seed_folders(const Layout& layout, const VersionRange& release) {
  const yaml::Node& root = layout.yaml->root();
  if (!release.is_before(kDbt1) || root["seed-paths"] || root["data-paths"]) return layout.seed_paths;
  return {paths::join(layout.folder, "data")};
}

std::string files_key(const std::string& folder, const FileRules& rules) {
  return fmt::format("{} {} {} {}", rules.flags.jinja_extensions, rules.flags.corrected_analysis_fqns,
                     rules.release.hash(), folder);
}

PackageFiles list_files(Inputs& inputs, const Layout& layout, const FileRules& rules) {
  FileFinder finder(inputs, layout, rules.flags.jinja_extensions);
  PackageFiles files;
  files.models = rules.release.is_before(kPythonModels) ? finder.find(layout.model_paths, {".sql"})
                                                        : finder.find(layout.model_paths, {".sql", ".py"});
  files.seeds = finder.find(seed_folders(layout, rules.release), {".csv"});
  files.snapshots = finder.find(layout.snapshot_paths, {".sql"});
  for (PackageFile& file : files.snapshots) file.folder = below(file.folder, file.name);
  files.analyses = finder.find(layout.analysis_paths, {".sql"});
  if (!rules.flags.corrected_analysis_fqns) {
    for (PackageFile& file : files.analyses) file.folder = below("analysis", file.folder);
  }
  files.functions = finder.find(layout.function_paths, {".sql", ".py", ".js"});
  files.properties = finder.find(layout.source_paths(), {".yml", ".yaml"});
  for (PackageFile& file : files.properties) file.test_folder = test_folder(layout, file);
  for (const PackageFile& file : finder.find(layout.macro_paths, {".sql"}))
    files.macros.push_back(file.id.path());
  for (PackageFile& file : finder.find(layout.test_paths, {".sql"})) {
    if (paths::is_within(file.folder, "generic")) {
      if (!has_item(files.macros, file.id.path())) files.macros.push_back(file.id.path());
    } else if (!paths::is_within(file.folder, "fixtures")) {
      files.tests.push_back(std::move(file));
    }
  }
  for (const PackageFile& file : finder.find(layout.test_paths, {".csv", ".sql"})) {
    if (paths::is_within(file.folder, "fixtures")) files.fixtures.insert(file.name);
  }
  for (const PackageFile& file : finder.find(layout.docs_paths, {".md"}))
    files.docs.push_back(file.id.path());
  files.unseen = std::move(finder.unseen);
  files.ignored_models = std::move(finder.ignored_models);
  return files;
}

// Each `{% docs name %}`.
void add_docs_names(std::string_view text, StringSet& names) {
  const auto skip = [&](size_t at, const auto& passes) {
    while (at < text.size() && passes(text[at])) ++at;
    return at;
  };
  for (size_t at = text.find("{%"); at != std::string_view::npos; at = text.find("{%", at)) {
    const size_t tag = skip(at + 2, [](char c) { return c == '-' || c == '+' || is_space(c); });
    at = skip(tag, is_word_char);
    if (text.substr(tag, at - tag) != "docs") continue;
    const size_t name = skip(at, is_space);
    at = skip(name, is_word_char);
    names.emplace(text.substr(name, at - name));
  }
}

}  // namespace

std::shared_ptr<const PackageFiles> list_package_files(Inputs& inputs, const Settings& settings,
                                                       const std::string& folder, const FileRules& rules) {
  return inputs.unit<PackageFiles>(files_key(folder, rules), [&](Inputs& own) {
    return list_files(own, *read_layout(own, settings, folder), rules);
  });
}

std::shared_ptr<const StringSet> read_docs_names(Inputs& inputs, const Settings& settings,
                                                 const std::string& folder, const FileRules& rules) {
  return inputs.unit<StringSet>("dbt docs:" + files_key(folder, rules), [&](Inputs& own) {
    StringSet names;
    for (const std::string& path : list_package_files(own, settings, folder, rules)->docs) {
      if (const SourcePtr file = own.read(path)) add_docs_names(file->text, names);
    }
    return names;
  });
}

}  // namespace pipelint::dbt
