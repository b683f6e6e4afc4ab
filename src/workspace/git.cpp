#include "workspace/git.h"

#include <fmt/core.h>

#include <system_error>

#include "base/path.h"
#include "base/text.h"
#include "platform/file_system.h"
#include "platform/native_path.h"
#include "workspace/disk.h"

namespace pipelint::git {
namespace {

Failure failure_of(const std::string& command, std::string_view errors) {
  const std::vector<std::string_view> lines = split(trim(errors), '\n');
  Failure failure(fmt::format("git {} failed: {}", command, lines.front()));
  for (size_t at = 1; at < lines.size(); ++at) {
    if (!trim(lines[at]).empty()) failure.advice.emplace_back(lines[at]);
  }
  return failure;
}

std::optional<std::string> shared_folder(const std::string& root) {
  const auto own = own_folder(root);
  if (!own) return std::nullopt;
  const auto way = disk::read_bytes(paths::join(*own, "commondir")).bytes;
  return platform::real_path(way ? paths::join(*own, platform::from_native(trim(*way))) : *own);
}

std::string submodule_name(const Repository& repository, const std::string& commit, const std::string& path) {
  constexpr std::string_view kSection = "submodule.";
  const std::string settings =
      ask(repository, {"config", "-z", "--blob", commit + ":.gitmodules", "--list"}).value_or("");
  const std::string ending = ".path\n" + path;
  for (const std::string_view setting : split(settings, '\0')) {
    if (setting.starts_with(kSection) && setting.ends_with(ending))
      return std::string(setting.substr(kSection.size(), setting.size() - kSection.size() - ending.size()));
  }
  return path;
}

}  // namespace

Mode parse_mode(std::string_view digits) {
  if (digits.starts_with("10")) return Mode::File;
  if (digits.starts_with("12")) return Mode::Link;
  return digits.starts_with("16") ? Mode::Submodule : Mode::Absent;
}

std::unique_ptr<platform::Process> start(const Repository& repository,
                                         const std::vector<std::string>& arguments) {
  std::vector<std::string> words{"git", "-C", platform::to_native(repository.folder), "--no-optional-locks"};
  words.insert(words.end(), {"-c", "core.fsmonitor=false"});
  // Its settings name a work tree that is gone.
  if (repository.kind == Repository::Kind::ObjectsOnly)
    words.insert(words.end(), {"--git-dir=.", "--work-tree=."});
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<std::string_view> unset;
  if (repository.kind != Repository::Kind::Own)
    unset = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"};
  try {
    return std::make_unique<platform::Process>(words, unset);
  } catch (const std::system_error& error) {
    throw UserError(error.what());
  }
}

std::string run(const Repository& repository, const std::vector<std::string>& arguments) {
  platform::Process::Result result = start(repository, arguments)->finish();
  if (!result.succeeded) throw failure_of(arguments[0], result.errors);
  return std::move(result.output);
}

std::optional<std::string> ask(const Repository& repository, const std::vector<std::string>& arguments) {
  const platform::Process::Result result = start(repository, arguments)->finish();
  if (!result.succeeded) return std::nullopt;
  return std::string(trim(result.output));
}

std::optional<std::string> own_folder(const std::string& root) {
  std::string folder = paths::join(root, ".git");
  if (!platform::is_folder(folder)) {  // a linked work tree or a submodule
    constexpr std::string_view kPointer = "gitdir:";
    const std::string text = disk::read_bytes(folder).bytes.value_or("");
    if (!text.starts_with(kPointer)) return std::nullopt;
    folder = paths::join(root, platform::from_native(trim(std::string_view(text).substr(kPointer.size()))));
  }
  if (!platform::exists(paths::join(folder, "HEAD"))) return std::nullopt;
  return folder;
}

bool share_repository(const std::string& a, const std::string& b) {
  const auto shared = shared_folder(a);
  return shared && shared == shared_folder(b);
}

std::optional<std::string> find_object(const Repository& repository, const std::string& name) {
  return ask(repository, {"rev-parse", "--quiet", "--verify", "--end-of-options", name});
}

std::vector<std::string> untracked_paths(const Repository& repository) {
  const std::string output = run(repository, {"ls-files", "-z", "--others", "--directory",
                                              "--exclude-standard", "--no-empty-directory"});
  std::vector<std::string> paths;
  for (std::string_view path : split(output, '\0')) {
    if (path.ends_with('/')) path.remove_suffix(1);
    if (!path.empty()) paths.emplace_back(path);
  }
  return paths;
}

std::vector<Entry> changed_entries(const Repository& repository, const std::string& commit) {
  const std::string output = run(repository, {"diff-index", "-z", "--raw", "--no-abbrev", "--no-renames",
                                              "--ignore-submodules=none", commit, "--"});
  const std::vector<std::string_view> fields = split(output, '\0');
  std::vector<Entry> entries;
  for (size_t at = 0; at + 1 < fields.size(); at += 2) {
    // ":old-mode new-mode old-id new-id status", then the path.
    const std::vector<std::string_view> words = split(fields[at].substr(1), ' ');
    entries.push_back({std::string(fields[at + 1]), parse_mode(words.at(0)), std::string(words.at(2)),
                       parse_mode(words.at(1))});
  }
  return entries;
}

std::vector<Entry> all_entries(const Repository& repository, const std::string& commit) {
  const std::string output = run(repository, {"ls-tree", "-z", "-r", "--full-tree", commit});
  std::vector<Entry> entries;
  for (const std::string_view line : split(output, '\0')) {
    if (line.empty()) continue;
    const size_t tab = line.find('\t');  // after "mode type id"
    const std::vector<std::string_view> words = split(line.substr(0, tab), ' ');
    entries.push_back({std::string(line.substr(tab + 1)), parse_mode(words.at(0)), std::string(words.at(2))});
  }
  return entries;
}

std::optional<Repository> removed_submodule(const Repository& repository, const std::string& commit,
                                            const std::string& path) {
  const bool is_own_folder = repository.kind == Repository::Kind::ObjectsOnly;
  const auto own = is_own_folder ? repository.folder : own_folder(repository.folder);
  const std::string name = paths::join("", submodule_name(repository, commit, path));
  if (!own || paths::leaves_root(name)) return std::nullopt;
  std::string folder = paths::join(*own, "modules/" + name);
  if (!platform::is_folder(folder)) return std::nullopt;
  return Repository{std::move(folder), Repository::Kind::ObjectsOnly};
}

std::vector<std::string> unfetched_objects(const Repository& repository) {
  const std::string output =
      ask(repository, {"rev-list", "--quiet", "--objects", "--no-walk", "--missing=print", "HEAD", "--"})
          .value_or("");
  std::vector<std::string> ids;
  for (const std::string_view line : split(output, '\n')) {
    if (line.starts_with('?')) ids.emplace_back(line.substr(1));
  }
  return ids;
}

bool has_staged_changes(const Repository& repository) {
  return !ask(repository, {"diff-index", "--cached", "--quiet", "--ignore-submodules=none", "HEAD", "--"});
}

}  // namespace pipelint::git
