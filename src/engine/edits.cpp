#include "engine/edits.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace pipelint {
namespace {

bool touch(Span a, Span b) { return a.begin <= b.end && b.begin <= a.end; }

std::string_view line_end_near(std::string_view stored, size_t at) {
  size_t end = stored.find_first_of("\r\n", at);
  if (end == std::string_view::npos) end = stored.find_first_of("\r\n");
  if (end == std::string_view::npos || stored[end] == '\n') return "\n";
  return stored.substr(end, 2) == "\r\n" ? "\r\n" : "\r";
}

}  // namespace

std::vector<const Finding*> compatible_fixes(const std::vector<const Finding*>& candidates) {
  std::map<FileId, std::vector<Span>> taken;
  const auto is_free = [&](const Edit& edit) {
    const std::vector<Span>& spans = taken[edit.span.file];
    return std::none_of(spans.begin(), spans.end(), [&](Span span) { return touch(span, edit.span); });
  };
  std::vector<const Finding*> chosen;
  for (const Finding* finding : candidates) {
    const std::vector<Edit>& edits = finding->fix->edits;
    if (!std::all_of(edits.begin(), edits.end(), is_free)) continue;
    for (const Edit& edit : edits) taken[edit.span.file].push_back(edit.span);
    chosen.push_back(finding);
  }
  return chosen;
}

std::string apply_edits(std::string_view stored, std::vector<Edit> edits) {
  std::stable_sort(edits.begin(), edits.end(), [](const Edit& a, const Edit& b) { return a.span < b.span; });
  size_t at = stored.starts_with("\xef\xbb\xbf") ? 3 : 0;
  size_t decoded = 0;
  const auto advance_to = [&](size_t offset) {
    for (; decoded < offset && at < stored.size(); ++decoded) at += stored.substr(at, 2) == "\r\n" ? 2 : 1;
    return at;
  };
  std::string result;
  size_t copied = 0;
  for (const Edit& edit : edits) {
    result += stored.substr(copied, advance_to(edit.span.begin) - copied);
    result += replace_all(edit.text, "\n", line_end_near(stored, at));
    copied = advance_to(edit.span.end);
  }
  return result.append(stored.substr(copied));
}

}  // namespace pipelint
