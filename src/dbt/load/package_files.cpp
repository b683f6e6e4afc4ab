#include "dbt/load/package_files.h"

#include <map>

#include "base/path.h"
#include "base/text.h"
#include "lang/yaml/yaml.h"

namespace pipelint::dbt {
namespace {

using Extensions = std::initializer_list<std::string_view>;

class FileFinder {
 public:
  FileFinder(Inputs& inputs, const Layout& layout) : inputs_(inputs), layout_(layout) {
    if (const SourcePtr file = inputs.read(paths::join(layout.folder, ".dbtignore"))) {
      ignored_ = IgnorePatterns(file->text);
    }
    jinja_extensions_ = layout.yaml->root()["flags"]["allow_jinja_file_extensions"].as_bool().value_or(false);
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

 private:
  std::string_view without_jinja_extension(std::string_view path) const {
    for (const std::string_view extension : {".j2", ".jinja", ".jinja2"}) {
      if (jinja_extensions_ && path.ends_with(extension))
        return path.substr(0, path.size() - extension.size());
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
      if (!ignored_.empty() && ignored_.covers(paths::relative(path, layout_.folder))) continue;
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
  IgnorePatterns ignored_;
  bool jinja_extensions_ = false;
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

PackageFiles list_files(Inputs& inputs, const Layout& layout) {
  FileFinder finder(inputs, layout);
  PackageFiles files;
  files.models = finder.find(layout.model_paths, {".sql", ".py"});
  files.seeds = finder.find(layout.seed_paths, {".csv"});
  files.snapshots = finder.find(layout.snapshot_paths, {".sql"});
  for (PackageFile& file : files.snapshots) file.folder = below(file.folder, file.name);
  files.analyses = finder.find(layout.analysis_paths, {".sql"});
  for (PackageFile& file : files.analyses) file.folder = below("analysis", file.folder);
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
  for (const PackageFile& file : finder.find(layout.docs_paths, {".md"}))
    files.docs.push_back(file.id.path());
  files.unseen = std::move(finder.unseen);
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
                                                       const std::string& folder) {
  return inputs.unit<PackageFiles>(
      folder, [&](Inputs& own) { return list_files(own, *read_layout(own, settings, folder)); });
}

std::shared_ptr<const StringSet> read_docs_names(Inputs& inputs, const Settings& settings,
                                                 const std::string& folder) {
  return inputs.unit<StringSet>("dbt docs:" + folder, [&](Inputs& own) {
    StringSet names;
    for (const std::string& path : list_package_files(own, settings, folder)->docs) {
      if (const SourcePtr file = own.read(path)) add_docs_names(file->text, names);
    }
    return names;
  });
}

}  // namespace pipelint::dbt
