#include "lsp/actions/suppress.h"

#include <fmt/core.h>

#include "base/path.h"
#include "base/text.h"
#include "lang/yaml/yaml.h"
#include "workspace/jinja_tags.h"
#include "workspace/suppression.h"

namespace pipelint::lsp {
namespace {

size_t line_start(std::string_view text, size_t at) { return text.substr(0, at).rfind('\n') + 1; }

size_t past_string(std::string_view text, size_t at, std::string_view quote, bool has_escapes) {
  at += quote.size();
  while (at < text.size() && text.substr(at, quote.size()) != quote)
    at += has_escapes && text[at] == '\\' ? 2 : 1;
  return at + quote.size();
}

bool is_in_python_string(std::string_view text, size_t offset) {
  size_t at = 0;
  while ((at = text.find_first_of("#'\"", at)) < offset) {
    if (text[at] == '#') {
      at = text.find('\n', at);
      continue;
    }
    const std::string triple(3, text[at]);
    at = past_string(text, at, text.substr(at, text.substr(at, 3) == triple ? 3 : 1), true);
    if (at > offset) return true;
  }
  return false;
}

// A `$$ ... $$` body does not count: it holds SQL, in which `--` starts a comment too.
bool is_in_sql_string(std::string_view text, size_t offset) {
  size_t at = 0;
  while ((at = text.find_first_of("'-/{", at)) < offset) {
    const std::string_view start = text.substr(at, 2);
    if (text[at] == '\'') {
      at = past_string(text, at, "'", true);
      if (at > offset) return true;
    } else if (is_one_of(start, {"--", "/*", "{#"})) {
      at = text.find(start == "--" ? "\n" : start == "/*" ? "*/" : "#}", at);
    } else {
      ++at;
    }
  }
  return false;
}

bool is_in_yaml_scalar(const SourcePtr& source, size_t offset) {
  const yaml::File file = yaml::parse_all(source);
  std::vector<const yaml::Node*> pending = file.documents;
  while (!pending.empty()) {
    const yaml::Node& node = *pending.back();
    pending.pop_back();
    if (node.alias || offset <= node.span.begin || offset >= node.span.end) continue;
    if (node.is_scalar()) return true;
    pending.insert(pending.end(), node.items.begin(), node.items.end());
    for (const yaml::Entry& entry : node.entries) pending.push_back(entry.value);
  }
  return false;
}

// A comment there would become part of a value, or break a continued line.
bool continues_previous_line(const SourcePtr& file, size_t start) {
  const std::string& path = file->id.path();
  const std::string_view text = file->text;
  if (paths::has_extension(path, ".sql")) return is_in_sql_string(text, start);
  if (paths::has_extension(path, ".yml") || paths::has_extension(path, ".yaml"))
    return is_in_yaml_scalar(file, start);
  return text.substr(0, start).ends_with("\\\n") ||
         (paths::has_extension(path, ".py") && is_in_python_string(text, start));
}

std::optional<Edit> comment_above(const SourceFile& file, size_t start, std::string comment) {
  if (comment.empty()) return std::nullopt;
  const std::string_view rest = std::string_view(file.text).substr(start);
  const std::string_view indent = rest.substr(0, rest.find_first_not_of(" \t"));
  // Such a tag swallows the line end before it, and what it gives would join a SQL comment.
  if (comment.starts_with("--") && is_one_of(trim(rest).substr(0, 3), {"{{-", "{%-", "{#-"}))
    comment = fmt::format("{{#{} #}}", comment.substr(2));
  return Edit{file.span(start, start), fmt::format("{}{}\n", indent, comment)};
}

}  // namespace

std::optional<Edit> suppress_at(const SourcePtr& file, Span span, std::string_view rule) {
  size_t start = line_start(file->text, span.begin);
  if (paths::has_extension(file->id.path(), ".sql")) {
    while (const Span tag = jinja_tag_at(*file, start)) start = line_start(file->text, tag.begin);
  }
  if (continues_previous_line(file, start)) return std::nullopt;
  return comment_above(*file, start, suppression_comment(file->id.path(), rule));
}

// A `#!` line and a coding line count only at the very top, so leading `#` comments stay above.
std::optional<Edit> suppress_in_file(const SourceFile& file, std::string_view rule) {
  size_t start = 0;
  while (file.text[start] == '#' && file.text.find('\n', start) != std::string::npos)
    start = file.text.find('\n', start) + 1;
  const std::string comment = suppression_comment(file.id.path(), rule);
  return comment_above(file, start, replace_all(comment, "ignore[", "ignore-file["));
}

}  // namespace pipelint::lsp
