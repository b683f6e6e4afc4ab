// Classes of SQL words. Every word is given in lower case.
#pragma once

#include <string_view>
#include <vector>

#include "lang/sql/dialect.h"
#include "lang/sql/spelling.h"

namespace pipelint::sql {

class WordSet {
 public:
  explicit WordSet(std::string_view words_between_spaces);
  bool contains(std::string_view word) const { return contains(Spelling(word)); }
  bool contains(Spelling word) const { return slots_[slot_of(word)] != Spelling(); }

 private:
  // The word's slot, or the empty one that it would take.
  size_t slot_of(Spelling word) const {
    size_t slot = word.code() * 0x9e3779b97f4a7c15 >> 40 & mask_;
    while (slots_[slot] != word && slots_[slot] != Spelling()) slot = (slot + 1) & mask_;
    return slot;
  }

  std::vector<Spelling> slots_;  // most are empty, so that other words are turned away at the first
  size_t mask_ = 0;
};

enum class WordClass : uint8_t {
  Ordinary,
  Keyword,  // may start a clause, a literal or another construct, or be a name
  Reserved,
};

WordClass class_of(Spelling word);

// Never a bare name in any dialect.
bool is_reserved(std::string_view word);

// Part of the dialect's query syntax that the parser lacks, or knows only in part.
bool is_rare_keyword(std::string_view word, Dialect dialect);

// Reserved besides, in the dialects that keep to the standard.
bool is_clause_word(std::string_view word);

// The keyword that a word is one slip away from; else nothing.
std::string_view misspelt_keyword(std::string_view word);

// `day`, `yyyy`, `isoweek`.
bool is_date_part(std::string_view word);

// `date`, `varchar`, `int64`.
bool is_type_name(std::string_view word);

// A value without brackets, such as `current_date`.
bool is_niladic(std::string_view word);

// What some warehouse accepts where a column could stand, though no table lists it.
bool is_pseudo_column(std::string_view word);

// What some function takes as an argument in place of a value: a date part, a type, a weekday.
bool is_argument_keyword(std::string_view word);

}  // namespace pipelint::sql
