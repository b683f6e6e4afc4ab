// What a hover says of a table, a column or a macro.
#pragma once

#include <string>
#include <string_view>

#include "engine/analysis.h"
#include "lsp/navigation/symbols.h"
#include "report/markdown_text.h"

namespace pipelint::lsp {

// Builds Markdown or plain text. Names and descriptions come from the repository, so they are never markup.
class Card {
 public:
  explicit Card(bool is_markdown) : is_markdown_(is_markdown) {}

  std::string code(std::string_view name) const {
    return is_markdown_ ? report::markdown_code(name) : std::string(name);
  }
  std::string prose(std::string_view words) const {
    return is_markdown_ ? report::markdown_message(words) : std::string(words);
  }

  void add_paragraph(std::string_view paragraph) {
    text_.append(text_.empty() ? "" : "\n\n").append(paragraph);
  }
  void add_item(std::string_view item) { text_.append("\n- ").append(item); }

  bool is_markdown() const { return is_markdown_; }
  const std::string& text() const { return text_; }

 private:
  bool is_markdown_;
  std::string text_;
};

void describe(Card& card, const Symbol& symbol, const Analysis& analysis, const DataFlow& flow);

}  // namespace pipelint::lsp
