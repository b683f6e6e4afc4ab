#pragma once

#include <string_view>
#include <unordered_set>

// Classes of SQL words. Every word is given in lower case.
namespace pipelint::sql {

class WordSet {
 public:
  explicit WordSet(std::string_view words_between_spaces);  // the text must outlive the set
  bool contains(std::string_view word) const { return words_.contains(word); }

 private:
  std::unordered_set<std::string_view> words_;
};

// Never a bare name in any dialect.
bool is_reserved(std::string_view word);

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
