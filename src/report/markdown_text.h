// Text from users' files, made safe for Markdown, and the tables that hold it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pipelint::report {

// All of it as code, in which no markup, link or mention is live.
std::string markdown_code(std::string_view text);

// A message: its names in backticks stay code, and so does any word that could be markup.
std::string markdown_message(std::string_view text);

// The cells of the header and of each row are joined by " | ". Rows that would make the text longer than
// `limit` are counted instead.
void add_markdown_table(std::string& text, std::string_view header, const std::vector<std::string>& rows,
                        size_t limit);

}  // namespace pipelint::report
