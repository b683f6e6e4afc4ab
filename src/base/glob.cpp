#include "base/glob.h"

#include "base/path.h"
#include "base/text.h"
#include "base/utf8.h"

namespace pipelint {
namespace {

constexpr size_t kNone = std::string_view::npos;

// `items` is what stands between the brackets.
bool class_matches(std::string_view items, char32_t code) {
  const bool negated = items.starts_with('!') || items.starts_with('^');
  for (size_t at = negated ? 1 : 0; at < items.size();) {
    const char32_t low = next_code_point(items, at);
    char32_t high = low;
    if (at + 1 < items.size() && items[at] == '-') high = next_code_point(items, ++at);
    if (low <= code && code <= high) return !negated;
  }
  return negated;
}

// Consumes one element of the pattern other than `*`.
bool element_matches(std::string_view pattern, size_t& at, char32_t code) {
  if (pattern[at] == '[') {
    const size_t close = pattern.find(']', at + 2);
    if (close != kNone) {
      const std::string_view items = pattern.substr(at + 1, close - at - 1);
      at = close + 1;
      return class_matches(items, code);
    }
  }
  const bool any = pattern[at] == '?';
  if (pattern[at] == '\\' && at + 1 < pattern.size()) ++at;
  return next_code_point(pattern, at) == code || any;
}

// Only the latest star is ever retried, so the time is at most the product of the two lengths.
bool name_matches(std::string_view pattern, std::string_view name) {
  size_t in_pattern = 0;
  size_t after_star = kNone;
  size_t star_end = 0;
  for (size_t in_name = 0; in_name < name.size();) {
    if (in_pattern < pattern.size() && pattern[in_pattern] == '*') {
      after_star = ++in_pattern;
      star_end = in_name;
      continue;
    }
    if (in_pattern < pattern.size() && element_matches(pattern, in_pattern, next_code_point(name, in_name)))
      continue;
    if (after_star == kNone) return false;
    next_code_point(name, star_end);
    in_name = star_end;
    in_pattern = after_star;
  }
  return pattern.find_first_not_of('*', in_pattern) == kNone;
}

}  // namespace

bool glob_matches(std::string_view pattern, std::string_view path) {
  const std::vector<std::string_view> parts = split(pattern, '/');
  const std::vector<std::string_view> names = split(path, '/');
  size_t part = 0;
  size_t after_stars = kNone;
  size_t stars_end = 0;
  for (size_t name = 0; name < names.size();) {
    if (part < parts.size() && parts[part] == "**") {
      after_stars = ++part;
      stars_end = name;
    } else if (part < parts.size() && name_matches(parts[part], names[name])) {
      ++part;
      ++name;
    } else if (after_stars != kNone) {
      name = ++stars_end;
      part = after_stars;
    } else {
      return false;
    }
  }
  return part == parts.size();
}

IgnorePatterns::IgnorePatterns(std::string_view lines) {
  for (const std::string_view line : split(lines, '\n')) add(line);
}

void IgnorePatterns::add(std::string_view line) {
  while (line.ends_with(' ') && !line.ends_with("\\ ")) line.remove_suffix(1);
  if (line.starts_with('#')) return;
  Pattern pattern;
  pattern.negated = line.starts_with('!');
  if (pattern.negated) line.remove_prefix(1);
  pattern.folders_only = line.ends_with('/');
  if (pattern.folders_only) line.remove_suffix(1);
  pattern.anchored = contains(line, "/");
  if (line.starts_with('/')) line.remove_prefix(1);
  pattern.glob = line;
  constexpr std::string_view kSpecial = "*?[]\\/";
  constexpr std::string_view kWildcards = kSpecial.substr(0, kSpecial.size() - 1);
  pattern.start = line.substr(0, line.find_first_of(kWildcards));
  pattern.end = line.substr(line.find_last_of(kSpecial) + 1);
  const size_t middle = std::min(line.find_first_not_of("*/"), line.size());
  pattern.middle = line.substr(middle, line.find_first_of(kSpecial, middle) - middle);
  if (!line.empty()) patterns_.push_back(std::move(pattern));
}

std::optional<bool> IgnorePatterns::verdict(std::string_view path, bool is_folder) const {
  const std::string_view name = paths::file_name(path);
  for (auto pattern = patterns_.rbegin(); pattern != patterns_.rend(); ++pattern) {
    if (pattern->folders_only && !is_folder) continue;
    // Most patterns are ruled out by one letter.
    if (!pattern->end.empty() && !name.ends_with(pattern->end.back())) continue;
    if (!name.ends_with(pattern->end) || !(pattern->anchored ? path : name).starts_with(pattern->start))
      continue;
    if (!contains(path, pattern->middle)) continue;
    const bool matches =
        pattern->anchored ? glob_matches(pattern->glob, path) : name_matches(pattern->glob, name);
    if (matches) return !pattern->negated;
  }
  return std::nullopt;
}

bool IgnorePatterns::covers(std::string_view path, bool is_folder) const {
  if (patterns_.empty()) return false;
  for (size_t slash = path.find('/'); slash != kNone; slash = path.find('/', slash + 1)) {
    if (verdict(path.substr(0, slash), true).value_or(false)) return true;
  }
  return verdict(path, is_folder).value_or(false);
}

}  // namespace pipelint
