#include "airflow/dag_files.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "airflow/deployment.h"
#include "airflow/ignore_files.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/text.h"
#include "workspace/discovery.h"

namespace pipelint::airflow {
namespace {

// What the text of a Python file suggests, before it is parsed.
struct Traits {
  std::string problem;  // why it cannot be read
  bool passes_safe_mode = false;
  bool builds_dag = false;
  bool calls_at_top_level = false;
  bool has_tests = false;
  bool imports_sdk = false;
};

Traits read_traits(Inputs& inputs, std::string_view path) {
  static const RE2 builds_dag(R"(DAG\(|Dag\(|@(\w+\.)*(dag|asset)\b|\w*dags?\w*\([^\n]*globals\(\))");
  static const RE2 top_level_call(R"((?m)^(for |[\w.]+\(|[^\s#=]+ = [\w.]+\())");
  static const RE2 tests(R"((?m)^(import|from) (pytest|unittest)\b|^def test_)");
  static const RE2 sdk(R"((?m)^(import|from) airflow\.sdk\b)");

  const SourcePtr file = inputs.read(path);
  if (file == nullptr) return {};
  const std::string lower = to_lower(file->text);
  return {
      .problem = file->problem,
      .passes_safe_mode = contains(lower, "airflow") && (contains(lower, "dag") || contains(lower, "asset")),
      .builds_dag = RE2::PartialMatch(file->text, builds_dag),
      .calls_at_top_level = RE2::PartialMatch(file->text, top_level_call),
      .has_tests = RE2::PartialMatch(file->text, tests),
      .imports_sdk = RE2::PartialMatch(file->text, sdk)};
}

// The outermost folder above the path whose name says that it holds DAGs.
std::optional<std::string_view> named_dag_folder(std::string_view path) {
  std::optional<std::string_view> found;
  for (std::string_view folder = paths::parent(path); !folder.empty(); folder = paths::parent(folder)) {
    if (equals_ignoring_case(paths::file_name(folder), "dags")) found = folder;
  }
  return found;
}

bool is_in_test_folder(std::string_view path) {
  const std::vector<std::string_view> names = split(path, '/');
  return has_item(names, "tests") || has_item(names, "test");
}

// In a DAG folder the name is not enough: load_test.py and test_connection.py are often DAGs.
bool is_test(std::string_view path, const Traits& traits) {
  const std::string_view name = paths::stem(path);
  const bool named_so = name.starts_with("test_") || name.ends_with("_test") || name == "conftest";
  const std::optional<std::string_view> dag_folder = named_dag_folder(path);
  if (is_in_test_folder(dag_folder.value_or(path))) return true;
  return (named_so || is_in_test_folder(path)) && (traits.has_tests || name == "conftest");
}

void add_once(std::vector<std::string>& roots, std::string_view root) {
  if (!has_item(roots, root)) roots.emplace_back(root);
}

class Finder {
 public:
  Finder(Inputs& inputs, const Settings& settings)
      : inputs_(inputs),
        settings_(settings),
        discovery_(discover(inputs, settings)),
        ignore_files_(inputs, discovery_->files) {}

  Candidates find() {
    read_python_files();
    if (std::none_of(files_.begin(), files_.end(), [](const File& file) {
          return file.traits->passes_safe_mode || file.traits->builds_dag || !file.traits->problem.empty();
        }))
      return {};
    deployment_ = read_deployment(inputs_, discovery_->files);
    Candidates found;
    for (const File& file : files_) {
      if (!file.traits->problem.empty() && named_dag_folder(file.path))
        found.unseen.push_back({{FileId(file.path)}, "the file " + file.traits->problem});
      if (std::optional<Candidate> candidate = consider(file)) found.files.push_back(std::move(*candidate));
    }
    return found;
  }

 private:
  struct File {
    std::string_view path;
    std::shared_ptr<const Traits> traits;
  };

  void read_python_files() {
    for (const std::string& path : discovery_->files) {
      // A folder named {{cookiecutter.name}} holds templates, not Python.
      if (path.ends_with(".py") && !contains(path, "{{")) files_.push_back({path, nullptr});
      if (is_one_of(paths::file_name(path), {"pyproject.toml", "setup.py", "setup.cfg"}))
        add_once(projects_, paths::parent(path));
    }
    parallel_for(files_.size(), [&](size_t index) {
      File& file = files_[index];
      file.traits = inputs_.unit<Traits>(file.path, [&](Inputs& own) { return read_traits(own, file.path); });
    });
    std::erase_if(files_, [](const File& file) { return is_test(file.path, *file.traits); });
    for (const File& file : files_) {
      if (file.traits->imports_sdk) sdk_folders_.emplace(dag_folder_of(file.path).value_or(""));
    }
  }

  bool exists(const std::string& path) const {
    return std::binary_search(discovery_->files.begin(), discovery_->files.end(), path);
  }

  std::optional<std::string_view> dag_folder_of(std::string_view path) const {
    if (const auto named = named_dag_folder(path)) return named;
    if (const std::string* folder = ignore_files_.outermost_folder(path)) return *folder;
    return std::nullopt;
  }

  // The folder that must be on sys.path for the file's package to be imported.
  std::string_view package_root(std::string_view path) const {
    std::string_view folder = paths::parent(path);
    while (!folder.empty() && exists(paths::join(folder, "__init__.py"))) folder = paths::parent(folder);
    return folder;
  }

  std::optional<Candidate> consider(const File& file) const {
    const Traits& traits = *file.traits;
    const std::optional<std::string_view> folder = dag_folder_of(file.path);
    const bool is_named = named_dag_folder(file.path).has_value();
    Candidate candidate{.path = std::string(file.path)};
    if (!traits.passes_safe_mode) {
      if (!is_named || !traits.calls_at_top_level) return std::nullopt;
      candidate.standing =
          deployment_.safe_mode_configured ? Candidate::Standing::Likely : Candidate::Standing::Skipped;
    } else if (!is_named) {
      // DAG files are often generated from a template that holds placeholders.
      const bool is_template = contains(to_lower(file.path), "template");
      if (is_template || (!traits.builds_dag && !traits.calls_at_top_level)) return std::nullopt;
      candidate.standing = Candidate::Standing::Likely;
    }
    candidate.looks_like_dag = traits.passes_safe_mode && traits.builds_dag;
    candidate.dag_folder = folder.value_or(paths::parent(file.path));
    const Options options = settings_.at(file.path);
    candidate.version = version_of(file.path, options);
    if (ignore_files_.ignores(file.path, candidate.dag_folder, ignore_syntax(candidate.version)))
      return std::nullopt;
    candidate.cosmos = deployment_.cosmos_release(paths::parent(file.path));
    candidate.import_roots = options.airflow_import_roots;
    add_roots(candidate);
    return candidate;
  }

  Version version_of(std::string_view path, const Options& options) const {
    if (const auto& stated = options.airflow_version; stated && parse_release(stated->value)) {
      return {Version::Source::Setting, *parse_release(stated->value),
              *parse_release(stated->value, kAnyNumber), stated->span};
    }
    const Version pinned = deployment_.pinned_version(paths::parent(path));
    const bool is_open = pinned.low.major < 3 && pinned.high.major >= 3;
    if (!is_open || !sdk_folders_.contains(dag_folder_of(path).value_or(""))) return pinned;
    return {Version::Source::SdkImport, {3, 0, 0}, {3, kAnyNumber, kAnyNumber}, {}};
  }

  IgnoreSyntax ignore_syntax(const Version& version) const {
    if (deployment_.ignore_syntax_configured || version.low.major != version.high.major)
      return IgnoreSyntax::Either;
    return version.low.major >= 3 ? IgnoreSyntax::Glob : IgnoreSyntax::Regexp;
  }

  void add_roots(Candidate& candidate) const {
    add_once(candidate.import_roots, candidate.dag_folder);
    for (const std::string_view name : {"config", "plugins"})
      add_once(candidate.import_roots, paths::join(paths::parent(candidate.dag_folder), name));

    add_once(candidate.fallback_roots, package_root(candidate.path));
    for (std::string_view folder = candidate.path; !folder.empty();) {
      folder = paths::parent(folder);
      add_once(candidate.fallback_roots, folder);
    }
    for (const std::string& project : projects_) {
      add_once(candidate.fallback_roots, project);
      add_once(candidate.fallback_roots, paths::join(project, "src"));
    }
  }

  Inputs& inputs_;
  const Settings& settings_;
  std::shared_ptr<const Discovery> discovery_;
  IgnoreFiles ignore_files_;
  Deployment deployment_;
  std::vector<File> files_;
  std::vector<std::string> projects_;  // folders of installable Python packages
  StringSet sdk_folders_;              // DAG folders in which some file imports airflow.sdk
};

}  // namespace

std::string Candidate::key() const {
  const auto release = [](Release one) { return fmt::format("{}.{}.{}", one.major, one.minor, one.patch); };
  return fmt::format("{}\n{} {} {}\n{} {} {} {}:{}-{} {}\n{}\n\n{}", path, static_cast<int>(standing),
                     looks_like_dag, dag_folder, static_cast<int>(version.source), release(version.low),
                     release(version.high), version.span ? version.span.file.path() : "", version.span.begin,
                     version.span.end, release(cosmos), join(import_roots, "\n"), join(fallback_roots, "\n"));
}

Candidates find_dag_files(Inputs& inputs, const Settings& settings) {
  return Finder(inputs, settings).find();
}

}  // namespace pipelint::airflow
