// Splits SQL into tokens.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "lang/sql/ast.h"
#include "lang/sql/dialect.h"
#include "lang/sql/words.h"

namespace pipelint::sql {

enum class TokenKind : uint8_t {
  Word,    // a keyword or a bare name, perhaps with placeholders glued in
  Quoted,  // a name in quotes
  String,  // with its quotes and prefix; $$...$$ too
  Number,
  Parameter,  // $1, @name, ${name}, %(name)s
  Symbol,
  Open,   // ( [ {
  Close,  // the partner of an Open. A stray one is a Symbol.
  Semicolon,
  End,

  // Placeholders that stand alone.
  Hole,
  Value,
  SurrogateKey,
  Relation,
  Star,
};

struct Token {
  std::string_view text;  // in lower case; `range` gives the spelling
  Range range;
  uint32_t partner = 0;  // of an Open: the index of its Close, or of the End; of a Close: its Open's
  TokenKind kind = TokenKind::End;
  bool touches_hole = false;  // it is a hole, a word with one, or follows a comment with one
  WordClass word_class = WordClass::Ordinary;
  Spelling spelling;  // of `text`; empty for a string, a quoted name or a number

  bool is_reserved() const { return word_class == WordClass::Reserved; }
  bool is_ordinary() const { return word_class == WordClass::Ordinary; }
};

// A bracket, quote or comment that lacks its partner.
struct Damage {
  enum class Kind : uint8_t { Unclosed, Unopened, Quote, Comment };
  Kind kind = Kind::Unclosed;
  Range range;
};

struct Tokens {
  std::vector<Token> list;  // without comments; the last is the End
  std::optional<Damage> damage;
  bool has_holes = false;  // some token touches one
  bool has_semicolons = false;
  bool has_slips = false;     // two commas in a row, or a symbol as long as a conflict marker
  bool is_ambiguous = false;  // the dialect leaves open where a comment or a string ends
};

// The tokens' text lives in the arena.
Tokens tokenize(std::string_view text, Dialect dialect, Arena& arena);

// The runs of statements that only INSERT literal rows, up to the first scripting block. It keeps no tokens,
// so that a dump of data costs no more than its text.
std::vector<Range> find_inserted_rows(std::string_view text, Dialect dialect);

// A String or Quoted token as written, without its prefix and quotes. Escapes are left as they are.
std::string_view unquoted(std::string_view spelling);

}  // namespace pipelint::sql
