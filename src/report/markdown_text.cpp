#include "report/markdown_text.h"

#include <fmt/core.h>

#include "base/text.h"
#include "report/terminal.h"

namespace pipelint::report {
namespace {

// Code hosts link addresses, mentions and references even when their punctuation is escaped, so a
// word is left outside a code span only if it can be none of them.
bool is_inert(std::string_view word) {
  while (!word.empty() && contains(".,;:?)", word.substr(word.size() - 1))) word.remove_suffix(1);
  return std::all_of(word.begin(), word.end(),
                     [](char c) { return is_letter(c) || is_digit(c) || contains("-'(,", {&c, 1}); });
}

std::string prose(std::string_view text) {
  std::vector<std::string> words;
  for (const std::string_view word : split(text, ' '))
    words.push_back(is_inert(word) ? std::string(word) : markdown_code(word));
  return join(words, " ");
}

}  // namespace

std::string markdown_code(std::string_view text) {
  std::string code = replace_all(printable(text), "`", "'");
  code = replace_all(code, "|", "\u00a6");  // parsers disagree on escaped bars in a table's code spans
  return trim(code).empty() ? code : "`" + code + "`";
}

std::string markdown_message(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '`');
  std::string result;
  for (size_t index = 0; index < parts.size(); ++index) {
    const std::string part = index % 2 == 1 ? markdown_code(parts[index]) : prose(parts[index]);
    if (result.ends_with('`') && part.starts_with('`')) result += ' ';
    result += part;
  }
  return result;
}

void add_markdown_table(std::string& text, std::string_view header, const std::vector<std::string>& rows,
                        size_t limit) {
  if (rows.empty()) return;
  text += fmt::format("\n| {} |\n|", header);
  for (size_t column = split(header, '|').size(); column > 0; --column) text += " --- |";
  text += "\n";
  size_t shown = 0;
  for (; shown < rows.size() && text.size() + rows[shown].size() < limit; ++shown)
    text += "| " + rows[shown] + " |\n";
  if (shown < rows.size())
    text += fmt::format("\n{} did not fit; run `pipelint check` for all.\n",
                        count_of(rows.size() - shown, "more row"));
}

}  // namespace pipelint::report
