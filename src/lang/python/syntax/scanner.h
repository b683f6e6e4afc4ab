// A pass over Python's tokens before tree-sitter: it decodes strings and finds lexical errors.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "lang/python/ast.h"

namespace pipelint::python::syntax {

// Thrown at the first fault of a file.
struct Refusal {
  size_t begin = 0;
  size_t end = 0;
  std::string message;
  bool certain = true;  // false: CPython may well accept it
};

// Decoded text, or one `{field}` of an f-string.
struct StringPiece {
  size_t begin = 0;  // of a field: its expression
  size_t end = 0;
  std::string text;  // of a field: its conversion
  bool is_field = false;
  std::vector<StringPiece> format;
};

// Neighbouring string literals.
struct StringRun {
  NodeKind kind = NodeKind::String;  // or Bytes, FString, Opaque
  std::vector<StringPiece> pieces;
};

struct Scan {
  // The source at the same offsets, reduced to what the grammar reads without fail: one line for each
  // logical line, and no comments, type parameters or soft keywords used as names. A string is blank,
  // and an f-string is a set of its fields' expressions.
  std::string plain;

  std::unordered_map<size_t, StringRun> strings;  // by where each begins
  std::unordered_map<size_t, size_t> stars;       // an operand whose `*` was blanked -> that `*`
};

// True, False and None are operands like any name.
bool is_keyword(std::string_view word);

// Does the work of CPython's tokenizer, which the grammar does too loosely: indentation, brackets,
// strings and numbers.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) { scan_.plain = text; }
  Scan run();

  // After a Refusal: Scan::plain up to the last line that was found sound.
  std::string_view sound_part() const { return std::string_view(scan_.plain).substr(0, sound_end_); }

 private:
  enum class Previous { LineStart, Operand, SoftKeyword, Keyword, Operator };

  struct Indent {
    size_t wide = 0;    // with tabs to every eighth column
    size_t narrow = 0;  // with a tab as one column
  };

  struct Quote {
    size_t begin = 0;
    std::string_view mark;
    bool raw = false;
    bool bytes = false;
    bool formatted = false;
    bool is_template = false;
  };

  char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  std::string_view last_token() const { return text_.substr(token_begin_, token_end_ - token_begin_); }
  void blank(size_t begin, size_t end);
  void skip_space();
  void suspect(size_t begin, size_t end, std::string message);

  Indent read_indent();
  void check_indent(Indent indent);
  void logical_line();
  void check_line_end(size_t line_begin, bool has_colon);
  void token();
  void note_token(size_t begin, Previous kind);
  void word();
  bool acts_as_keyword(std::string_view word) const;
  void number();
  void bracket();
  void punctuation();

  // In scan_strings.cpp.
  std::optional<Quote> quote_ahead() const;
  void string_run();
  void string_text(const Quote& quote, StringRun& run, std::vector<StringPiece>& pieces, bool in_format);
  void field(const Quote& quote, StringRun& run, std::vector<StringPiece>& pieces);
  void field_expression(size_t brace);
  void escape(const Quote& quote, StringRun& run, std::string& decoded);
  char32_t hex_escape(size_t digits);

  std::string_view text_;
  Scan scan_;
  size_t at_ = 0;
  size_t sound_end_ = 0;
  std::vector<Indent> indents_ = {{}};
  std::vector<size_t> brackets_;
  std::optional<Refusal> missing_block_;  // to throw unless the next line is indented
  std::optional<Refusal> suspicion_;      // to throw at the line's end, unless a bracket is the real cause
  std::optional<size_t> type_parameters_;
  Previous previous_ = Previous::LineStart;
  size_t token_begin_ = 0;
  size_t token_end_ = 0;
  bool names_definition_ = false;  // the last token is the name after `def`, `class` or `type`
};

}  // namespace pipelint::python::syntax
