#include "lang/sql/keyword_names.h"

#include <vector>

#include "base/text.h"
#include "lang/sql/dialect_table.h"

// The parser tells most keywords from names by what follows them. These are the ones that it cannot.
namespace pipelint::sql {
namespace {

bool can_be_name(const Token& word, Dialect dialect) {
  const bool is_any_free = dialects::kKeywordColumns.has(dialect);
  if (word.spelling == "between") return dialects::kBetweenIsName.has(dialect);
  if (word.is_reserved() || word.spelling == "into") return is_any_free;
  if (word.spelling == "qualify") return dialects::kQualifyIsName.has(dialect);
  if (word.spelling == "returning") return dialects::kReturningIsName.has(dialect);
  return word.spelling.is_in({"all", "collate"}) && (is_any_free || dialect == Dialect::Trino);
}

// Snowflake bars these only as the name of a column.
bool can_be_table(const Token& word, Dialect dialect) {
  return can_be_name(word, dialect) ||
         (dialect == Dialect::Snowflake && word.spelling.is_in({"case", "when"}));
}

bool can_be_alias(const Token& word, Dialect dialect) {
  return can_be_name(word, dialect) ||
         (dialects::kKeywordAliases.has(dialect) && word.spelling.is_in({"is", "not", "select", "collate"}));
}

bool is_name_token(const Token& token) {
  return token.kind == TokenKind::Quoted || (token.kind == TokenKind::Word && !token.is_reserved());
}

class KeywordNames {
 public:
  KeywordNames(std::span<Token> tokens, Dialect dialect) : tokens_(tokens), dialect_(dialect) {}

  void demote_all() {
    std::vector<size_t> candidates;
    for (size_t i = 1; i < tokens_.size(); ++i) {
      if (!tokens_[i].is_ordinary() &&
          (can_be_alias(tokens_[i], dialect_) || can_be_table(tokens_[i], dialect_)) &&
          before(i).spelling != ".")
        candidates.push_back(i);
    }
    for (const size_t i : candidates) {
      if (is_qualifier(i)) note(tables_, tokens_[i].spelling);
      if (names_cte(i)) note(ctes_, tokens_[i].spelling);
      if (before(i).spelling == "as" && ends_item(i)) note(columns_, tokens_[i].spelling);
    }
    for (const size_t i : candidates) {
      const Token& word = tokens_[i];
      const bool is_name = (can_be_alias(word, dialect_) && is_bare_alias(i)) ||
                           (can_be_name(word, dialect_) && is_column(i)) ||
                           (can_be_table(word, dialect_) && is_table(i));
      if (!is_name) continue;
      tokens_[i].word_class = WordClass::Ordinary;
      tokens_[i].spelling = {};
    }
  }

 private:
  static void note(std::vector<Spelling>& words, Spelling word) {
    if (!has_item(words, word)) words.push_back(word);
  }

  const Token& before(size_t i) const { return tokens_[i - 1]; }
  const Token& after(size_t i, size_t ahead = 1) const {
    return tokens_[std::min(i + ahead, tokens_.size() - 1)];
  }

  bool is_qualifier(size_t i) const {
    return after(i).spelling == "." && tokens_[i].range.end == after(i).range.begin &&
           is_name_token(after(i, 2));
  }

  bool names_cte(size_t i) const {
    return before(i).spelling.is_in({"with", ","}) && after(i).spelling == "as" &&
           after(i, 2).spelling == "(";
  }

  // `from` may be a column too.
  bool ends_item(size_t i) const {
    if (after(i).spelling.is_in({",", ")"})) return true;
    const Token& table = after(i, 2);
    return after(i).spelling == "from" &&
           (is_name_token(table) || table.kind == TokenKind::Relation || table.spelling == "(");
  }

  bool is_bare_alias(size_t i) const {
    const Token& last = before(i);
    // Postgres has `with ... (...) select from`, and DuckDB `union from`.
    const bool may_start_query =
        tokens_[i].spelling == "select"
            ? last.kind == TokenKind::Close
            : dialect_ == Dialect::Unknown && tokens_[i].spelling.is_in({"union", "intersect"});
    if (may_start_query && after(i).spelling == "from") return false;
    const bool ends_value = last.kind == TokenKind::Close || last.kind == TokenKind::Number ||
                            last.kind == TokenKind::String || (is_name_token(last) && last.is_ordinary());
    return ends_value && !tokens_[i].touches_hole && after(i).spelling != ")" && ends_item(i);
  }

  // Whether the tokens before it are `from` or `join`, and a table or a subquery.
  bool follows_table(size_t i) const {
    constexpr size_t kMostParts = 3;
    if (before(i).kind == TokenKind::Open) return false;
    size_t first = before(i).kind == TokenKind::Close ? before(i).partner : i - 1;
    for (size_t parts = 1; parts < kMostParts && first > 1 && before(first).spelling == "."; ++parts)
      first -= 2;
    return first > 0 && before(first).spelling.is_in({"from", "join"});
  }

  bool is_column(size_t i) const {
    const Token& word = tokens_[i];
    const Token& last = before(i);
    const bool starts_value =
        (last.kind == TokenKind::Symbol && last.spelling != "*") || last.kind == TokenKind::Open ||
        last.spelling.is_in({"select", "where", "by", "and", "or", "on", "when", "then", "else"});
    if (!starts_value) return false;
    if (word.spelling.is_in({"qualify", "returning"}) && last.spelling != ",") return true;
    if (word.spelling == "all" && last.spelling == "by") return false;
    // Where the others stand alone, a slip is far likelier than such a column.
    const bool is_likely =
        word.spelling.is_in({"qualify", "returning", "collate"}) || has_item(columns_, word.spelling);
    const Token& next = after(i);
    const bool goes_on = next.kind == TokenKind::Symbol && !next.spelling.is_in({"-", "+", "*", "~"});
    return is_likely && (goes_on || ends_item(i) || next.spelling == "as" || next.kind == TokenKind::End);
  }

  bool is_table(size_t i) const {
    const Spelling word = tokens_[i].spelling;
    const bool may_be_table = has_item(tables_, word) || (word == "where" && after(i).spelling == word);
    return is_qualifier(i) || names_cte(i) || (may_be_table && follows_table(i)) ||
           (has_item(ctes_, word) && before(i).spelling.is_in({"from", "join"}));
  }

  std::span<Token> tokens_;
  Dialect dialect_;

  // The keywords that the query shows to be names.
  std::vector<Spelling> tables_;
  std::vector<Spelling> ctes_;
  std::vector<Spelling> columns_;
};

}  // namespace

void demote_keyword_names(std::span<Token> tokens, Dialect dialect) {
  KeywordNames(tokens, dialect).demote_all();
}

}  // namespace pipelint::sql
