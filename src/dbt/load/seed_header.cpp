#include "dbt/load/seed_header.h"

#include "base/limits.h"

namespace pipelint::dbt {

std::optional<std::vector<Located<std::string>>> read_seed_header(const SourceFile& file, char delimiter) {
  const std::string_view text = file.text;
  // Git LFS leaves a pointer in place of a file that it has not fetched.
  if (text.empty() || text.front() == '\n' || text.starts_with("version https://git-lfs"))
    return std::nullopt;
  std::vector<Located<std::string>> columns;
  for (size_t at = 0; columns.size() < limits::kColumns; ++at) {
    const size_t begin = at;
    std::string name;
    bool quoted = text.substr(at).starts_with('"');
    for (at += quoted ? 1 : 0; at < text.size(); ++at) {
      if (!quoted && (text[at] == delimiter || text[at] == '\n')) break;
      if (quoted && text[at] == '"') {
        quoted = text.substr(at + 1).starts_with('"');
        if (!quoted) continue;
        ++at;
      }
      name += text[at];
    }
    columns.push_back({std::move(name), file.span(begin, at)});
    if (at == text.size() || text[at] == '\n') return columns;
  }
  return std::nullopt;
}

}  // namespace pipelint::dbt
