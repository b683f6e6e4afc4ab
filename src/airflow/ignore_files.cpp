#include "airflow/ignore_files.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"

namespace pipelint::airflow {

struct IgnoreFiles::Patterns {
  std::string folder;
  IgnorePatterns globs;
  std::vector<std::unique_ptr<RE2>> expressions;
};

namespace {

IgnoreFiles::Patterns read_patterns(Inputs& inputs, std::string_view path) {
  IgnoreFiles::Patterns patterns{.folder = std::string(paths::parent(path))};
  const SourcePtr file = inputs.read(path);
  if (file == nullptr) return patterns;
  for (const std::string_view line : split(file->text, '\n')) {
    const std::string pattern(trim(line.substr(0, line.find('#'))));
    if (pattern.empty()) continue;
    patterns.globs.add(pattern);
    // Airflow skips a pattern that does not compile.
    auto expression = std::make_unique<RE2>(pattern, RE2::Quiet);
    if (expression->ok()) patterns.expressions.push_back(std::move(expression));
  }
  return patterns;
}

// Airflow tries each expression on every folder on the way down, and then on the file.
bool matches_expression(const IgnoreFiles::Patterns& patterns, std::string_view relative) {
  for (; !relative.empty(); relative = paths::parent(relative)) {
    const re2::StringPiece text(relative.data(), relative.size());
    for (const auto& expression : patterns.expressions) {
      if (RE2::PartialMatch(text, *expression)) return true;
    }
  }
  return false;
}

}  // namespace

IgnoreFiles::IgnoreFiles(Inputs& inputs, const std::vector<std::string>& files) {
  for (const std::string& path : files) {
    if (paths::file_name(path) != ".airflowignore") continue;
    files_.push_back(inputs.unit<Patterns>(path, [&](Inputs& own) { return read_patterns(own, path); }));
  }
  std::stable_sort(files_.begin(), files_.end(),
                   [](const auto& a, const auto& b) { return a->folder.size() < b->folder.size(); });
}

const std::string* IgnoreFiles::outermost_folder(std::string_view path) const {
  for (const auto& file : files_) {
    if (paths::is_within(path, file->folder)) return &file->folder;
  }
  return nullptr;
}

bool IgnoreFiles::ignores(std::string_view path, std::string_view dag_folder, IgnoreSyntax syntax) const {
  return std::any_of(files_.begin(), files_.end(), [&](const auto& file) {
    if (!paths::is_within(path, file->folder)) return false;
    if (syntax != IgnoreSyntax::Regexp && file->globs.covers(paths::relative(path, file->folder)))
      return true;
    const std::string_view base = paths::is_within(file->folder, dag_folder) ? dag_folder : file->folder;
    return syntax != IgnoreSyntax::Glob && matches_expression(*file, paths::relative(path, base));
  });
}

}  // namespace pipelint::airflow
