#include "pipeline/code_owners.h"

#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "workspace/mount_tree.h"

namespace pipelint {
namespace {

// Up to a comment. A backslash keeps a space in its word.
std::vector<std::string_view> words_of(std::string_view line) {
  std::vector<std::string_view> words;
  for (line = trim(line); !line.empty() && line[0] != '#'; line = trim(line.substr(words.back().size()))) {
    size_t end = 0;
    while (end < line.size() && !is_space(line[end])) end += line[end] == '\\' ? 2 : 1;
    words.push_back(line.substr(0, end));
  }
  return words;
}

// Unlike in .gitignore, `docs/*` does not reach into the folders of docs.
std::vector<std::string> globs_of(std::string_view pattern) {
  const bool folders_only = pattern.ends_with('/');
  if (folders_only) pattern.remove_suffix(1);
  const bool anchored = contains(pattern, "/") || pattern.empty();
  if (pattern.starts_with('/')) pattern.remove_prefix(1);
  const std::string glob = (anchored ? "" : "**/") + std::string(pattern);
  if (pattern.empty()) return {"**"};
  if (folders_only) return {glob + "/**"};
  if (pattern.ends_with("/*") || (anchored && pattern == "*")) return {glob};
  return {glob, glob + "/**"};
}

void read_lines(const SourceFile& file, const std::string& checkout, CodeOwners& into) {
  for (const std::string_view text : split(file.text, '\n')) {
    const std::vector<std::string_view> words = words_of(text);
    if (words.empty() || words[0].starts_with('!') || contains(words[0], "[")) continue;
    const std::vector<std::string> owners(words.begin() + 1, words.end());
    if (!std::all_of(owners.begin(), owners.end(),
                     [](const std::string& owner) { return contains(owner, "@"); }))
      continue;
    const auto begin = static_cast<size_t>(text.data() - file.text.data());
    into.lines.push_back(
        {checkout, globs_of(words[0]), {join(owners, " "), file.span(begin, begin + text.size())}});
  }
}

void read_checkout(Inputs& inputs, const std::string& checkout, CodeOwners& into) {
  for (const std::string_view name :
       {".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"}) {
    if (const SourcePtr file = inputs.read(paths::join(checkout, name))) {
      read_lines(*file, checkout, into);
      return;
    }
  }
}

}  // namespace

std::optional<Located<std::string>> CodeOwners::owners_of(std::string_view path) const {
  const auto mounted = find_mount(path);
  const std::string checkout = mounted ? mount_point(mounted->index) : "";
  const auto matches = [&](const std::string& glob) {
    return glob_matches(glob, mounted ? mounted->path : path);
  };
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    if (line->checkout != checkout || std::none_of(line->globs.begin(), line->globs.end(), matches)) continue;
    return line->owners.value.empty() ? std::nullopt : std::optional(line->owners);
  }
  return std::nullopt;
}

std::shared_ptr<const CodeOwners> load_code_owners(Inputs& inputs) {
  return inputs.unit<CodeOwners>("", [](Inputs& own) {
    CodeOwners owners;
    read_checkout(own, "", owners);
    for (const FolderEntry& entry : own.list("")->entries) {
      if (is_mount_point(entry.name)) read_checkout(own, entry.name, owners);
    }
    return owners;
  });
}

}  // namespace pipelint
