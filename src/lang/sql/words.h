// Classes of SQL words. Every word is given in lower case.
#pragma once

#include <bitset>
#include <string_view>
#include <unordered_set>

#include "lang/sql/dialect.h"

namespace pipelint::sql {

class WordSet {
 public:
  explicit WordSet(std::string_view words_between_spaces);  // the text must outlive the set
  bool contains(std::string_view word) const {
    return !word.empty() && shapes_[shape_of(word)] && words_.contains(word);
  }

 private:
  static constexpr size_t kShapes = 4096;

  // Most names differ from every word in their length or at an end, and need not be hashed.
  static size_t shape_of(std::string_view word) {
    return (word.size() * 961 + static_cast<unsigned char>(word.front()) * size_t{31} +
            static_cast<unsigned char>(word.back())) %
           kShapes;
  }

  std::bitset<kShapes> shapes_;
  std::unordered_set<std::string_view> words_;
};

// Never a bare name in any dialect.
bool is_reserved(std::string_view word);

// Never the start of a clause, a literal or any other construct, so that the parser need try none of them.
bool is_ordinary(std::string_view word);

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
