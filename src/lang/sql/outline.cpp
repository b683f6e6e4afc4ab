#include "lang/sql/outline.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "lang/sql/lexer.h"
#include "lang/sql/placeholder.h"

namespace pipelint::sql {
namespace {

class Outliner {
 public:
  Outliner(std::string_view sql, Dialect dialect, const std::function<std::string(uint32_t)>& table_of)
      : sql_(sql), tokens_(tokenize(sql, dialect, arena_).list), table_of_(table_of) {}

  Outline run() && {
    std::vector<size_t> open;  // the brackets around the token
    for (size_t at = 0; tokens_[at].kind != TokenKind::End;) {
      const Token& token = tokens_[at];
      add_token(at, outline_.frame, outline_.frame_words);
      if (token.kind == TokenKind::Open) open.push_back(at);
      if (token.kind == TokenKind::Close && !open.empty()) open.pop_back();
      at = is_word(at, {"select"}) ? add_select(at + 1, open) : at + 1;
    }
    if (outline_.frame_words.contains("natural")) {
      for (OutlineSelect& select : outline_.selects) select.is_compared = true;
    }
    return std::move(outline_);
  }

 private:
  bool is_word(size_t at, std::initializer_list<std::string_view> words) const {
    return tokens_[at].kind == TokenKind::Word && is_one_of(tokens_[at].text, words);
  }

  bool is_set_operation(size_t at) const {
    return is_word(at, {"union", "intersect", "minus"}) ||
           (is_word(at, {"except"}) && tokens_[at - 1].text != "*");
  }

  bool ends_level(size_t at) const {
    const TokenKind kind = tokens_[at].kind;
    return kind == TokenKind::End || kind == TokenKind::Close || kind == TokenKind::Semicolon;
  }

  // Past a whole bracket.
  size_t after(size_t at) const {
    return tokens_[at].kind == TokenKind::Open ? std::min<size_t>(tokens_[at].partner + 1, tokens_.size() - 1)
                                               : at + 1;
  }

  std::string_view spelling(size_t at) const {
    return sql_.substr(tokens_[at].range.begin, tokens_[at].range.end - tokens_[at].range.begin);
  }

  std::string name_at(size_t at) const {
    const Token& token = tokens_[at];
    if (token.kind == TokenKind::Quoted) return std::string(unquoted(token.text));
    return std::string(token.kind == TokenKind::Word ? token.text : "");
  }

  // Snowflake's `payload:Name` is not `payload:name`.
  bool is_path_step(size_t at) const {
    while (at >= 2 && tokens_[at - 1].text == ".") at -= 2;
    return at >= 1 && is_one_of(tokens_[at - 1].text, {":", "."});
  }

  void add_token(size_t at, std::string& text, NameSet& words) const {
    const Token& token = tokens_[at];
    std::string_view rest = token.kind == TokenKind::Word && !is_path_step(at) ? token.text : spelling(at);
    while (!rest.empty()) {
      const std::optional<Placeholder> placeholder = read_placeholder(rest);
      if (!placeholder) {
        text += rest.front();
      } else {
        text += placeholder->kind == PlaceholderKind::Relation ? table_of_(placeholder->number)
                                                               : placeholder_text(placeholder->kind);
      }
      rest.remove_prefix(placeholder ? placeholder->length : 1);
    }
    text += ' ';
    if (std::string name = name_at(at); !name.empty()) words.insert(std::move(name));
  }

  bool ends_items(size_t at) const {
    return ends_level(at) || is_set_operation(at) || is_word(at, {"where", "having", "qualify", "limit"}) ||
           (is_word(at, {"from"}) && !is_word(at - 1, {"distinct"})) ||
           (is_word(at, {"group", "order"}) && is_word(at + 1, {"by"}));
  }

  OutlineItem item_of(size_t begin, size_t end) const {
    OutlineItem item{name_at(end - 1)};
    for (size_t at = begin; at < end; ++at) {
      add_token(at, item.text, item.words);
      item.makes_rows |= tokens_[at + 1].text == "(" &&
                         (is_word(at, {"unnest", "generate_series", "arrayjoin", "inline", "stack"}) ||
                          contains(tokens_[at].text, "explode") || contains(tokens_[at].text, "_elements") ||
                          contains(tokens_[at].text, "_each") || tokens_[at].text.ends_with("_to_table") ||
                          tokens_[at].text.ends_with("_object_keys") || tokens_[at].text == "regexp_matches");
    }
    for (size_t at = begin; at < end; at = after(at)) {
      const bool is_star = tokens_[at].text == "*" &&
                           (at == begin || is_one_of(tokens_[at - 1].text, {".", "distinct", "all"}));
      if (is_star || tokens_[at].kind == TokenKind::Star) item.name = "*";
    }
    // Without `as`, `a::date` and `case ... end` do not end in their name.
    if (end - begin > 1 && item.name != "*" && (item.name == "end" || tokens_[end - 2].text == "::"))
      item.name.clear();
    return item;
  }

  // Whether the bracket holds a CTE or a table of a FROM clause, whose columns are used by name.
  bool holds_table(size_t open) const {
    const size_t next = after(open);
    const bool has_column_list =
        open >= 2 && is_word(open - 1, {"as"}) && tokens_[open - 2].kind == TokenKind::Close;
    const bool has_alias_list =
        tokens_[next].kind == TokenKind::Word &&
        tokens_[std::min(next + (is_word(next, {"as"}) ? 2 : 1), tokens_.size() - 1)].text == "(";
    return open > 0 && is_word(open - 1, {"as", "from", "join"}) && !has_column_list && !has_alias_list;
  }

  void read_clauses(size_t at, OutlineSelect& select) const {
    for (; !ends_level(at); at = after(at)) {
      select.is_compared |= is_set_operation(at) || is_word(at, {"pivot", "unpivot"}) ||
                            (is_word(at, {"all"}) && is_word(at - 1, {"by"}));
      if (is_set_operation(at)) return;
      if (tokens_[at].kind != TokenKind::Number || !is_one_of(tokens_[at - 1].text, {"by", ","})) continue;
      size_t position = 0;
      std::from_chars(tokens_[at].text.data(), tokens_[at].text.data() + tokens_[at].text.size(), position);
      select.numbered = std::max(select.numbered, position);
    }
  }

  // Gives the place of the first token after its items.
  size_t add_select(size_t at, const std::vector<size_t>& open) {
    OutlineSelect& select = outline_.selects.emplace_back();
    select.is_compared =
        is_word(at, {"distinct", "top"}) || (!open.empty() && !holds_table(open.back())) ||
        (at >= 3 && (is_set_operation(at - 2) || is_word(at - 2, {"all", "distinct", "name"})));
    while (!ends_items(at)) {
      const size_t begin = at;
      while (!ends_items(at) && tokens_[at].text != ",") at = after(at);
      if (at > begin) select.items.push_back(item_of(begin, at));
      if (tokens_[at].text == ",") ++at;
    }
    outline_.frame += "... ";
    read_clauses(at, select);
    return at;
  }

  std::string_view sql_;
  Arena arena_;
  std::vector<Token> tokens_;
  const std::function<std::string(uint32_t)>& table_of_;
  Outline outline_;
};

bool mentions_any(const NameSet& words, const NameSet& names) {
  return std::ranges::any_of(names, [&](const std::string& name) { return words.contains(name); });
}

// Adds the name of an item that differs, and says whether the rows are safe from it.
bool note_differing(const OutlineSelect& select, size_t position, NameSet& names) {
  const OutlineItem& item = select.items[position];
  if (item.name != "*") names.insert(item.name);
  return !select.is_compared && position >= select.numbered && !item.makes_rows && !item.name.empty();
}

// The items that `other` lacks. One item must stay, since an aggregate alone makes a select give one row.
bool note_own_items(const OutlineSelect& select, const OutlineSelect& other, NameSet& names) {
  NameSet others;
  for (const OutlineItem& item : other.items) others.insert(item.text);
  bool has_kept_item = false;
  for (size_t at = 0; at < select.items.size(); ++at) {
    const OutlineItem& item = select.items[at];
    const bool has_moved = at >= other.items.size() || other.items[at].text != item.text;
    if (others.contains(item.text)) {
      if (has_moved && (select.is_compared || at < select.numbered)) return false;
      has_kept_item |= item.name == "*" || item.words.size() > (item.words.contains("as") ? 2 : 0);
    } else if (item.name == "*" || !note_differing(select, at, names)) {
      return false;
    }
  }
  return has_kept_item;
}

}  // namespace

Outline outline_of(std::string_view sql, Dialect dialect,
                   const std::function<std::string(uint32_t)>& table_of) {
  return Outliner(sql, dialect, table_of).run();
}

Difference difference_between(const Outline& before, const Outline& after) {
  if (before == after) return {};
  if (before.frame != after.frame || before.selects.size() != after.selects.size()) return {true};
  NameSet names;
  for (size_t at = 0; at < after.selects.size(); ++at) {
    const OutlineSelect& old = before.selects[at];
    const OutlineSelect& now = after.selects[at];
    if (old != now && !(note_own_items(old, now, names) && note_own_items(now, old, names))) return {true};
  }
  // Columns that have only changed places matter to a reader's union.
  if (names.empty()) return {true};
  return difference_from_inputs(after, std::move(names));
}

Difference difference_from_inputs(const Outline& query, NameSet columns) {
  for (size_t known = 0; known != columns.size();) {
    known = columns.size();
    for (const OutlineSelect& select : query.selects) {
      for (size_t at = 0; at < select.items.size(); ++at) {
        const OutlineItem& item = select.items[at];
        if ((item.name == "*" || mentions_any(item.words, columns)) && !note_differing(select, at, columns))
          return {true};
      }
    }
  }
  if (mentions_any(query.frame_words, columns)) return {true};
  return {false, std::move(columns)};
}

}  // namespace pipelint::sql
