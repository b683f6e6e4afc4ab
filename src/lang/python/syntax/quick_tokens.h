// The tokens that the quick reader takes from Scan::plain, and the tree that it builds of them.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "lang/python/syntax/concrete.h"

namespace pipelint::python::syntax {

// Thrown to leave the file to tree-sitter.
struct Unusual {};

class QuickTokens {
 public:
  enum class Kind : uint8_t { Name, Keyword, Constant, Sign, LineEnd, FileEnd };

  // Where a node begins, in the text and among the nodes that have no parent yet.
  struct Start {
    uint32_t offset = 0;
    size_t index = 0;
  };

  QuickTokens(std::string_view plain, Arena& arena) : text_(plain), arena_(arena) { start_line(); }

  Kind kind() const { return kind_; }
  std::string_view token() const { return token_; }
  bool is(std::string_view text) const { return token_ == text; }
  size_t indent() const { return indent_; }  // of the present line
  bool is_followed_by(std::string_view sign) const;

  void advance();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  void end_line();

  Start start() const { return {static_cast<uint32_t>(token_.data() - text_.data()), nodes_.size()}; }
  const Concrete& last() const { return nodes_.back().node; }

  // Makes a node of all that was read since `from`.
  void finish(Rule rule, Start from);
  void name();
  void constant();

 private:
  struct Built {
    Concrete node;
    size_t height = 0;
  };

  char at(size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  void start_line();
  void read_token(size_t begin);
  size_t read_word(size_t begin);
  size_t read_number(size_t begin);
  size_t read_sign(size_t begin);

  std::string_view text_;
  Arena& arena_;
  Kind kind_ = Kind::LineEnd;
  Rule constant_ = Rule::Other;
  std::string_view token_ = text_.substr(0, 0);
  uint32_t read_end_ = 0;  // of the last token that was passed
  size_t indent_ = 0;
  std::vector<Built> nodes_;
  std::vector<Concrete> children_;
};

}  // namespace pipelint::python::syntax
