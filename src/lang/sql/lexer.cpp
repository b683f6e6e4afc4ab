#include "lang/sql/lexer.h"

#include <array>
#include <utility>

#include "base/text.h"
#include "lang/sql/dialect_table.h"
#include "lang/sql/placeholder.h"
#include "lang/sql/words.h"

namespace pipelint::sql {
namespace {

constexpr size_t kNotFound = std::string_view::npos;
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

// A test of a character that costs one look-up.
class CharSet {
 public:
  template <class Test>
  constexpr explicit CharSet(const Test& test) {
    for (size_t code = 0; code < members_.size(); ++code) members_[code] = test(static_cast<char>(code));
  }
  bool has(char c) const { return members_[static_cast<unsigned char>(c)]; }

  // Where the run of members that starts at `from` ends.
  size_t run_end(std::string_view text, size_t from) const {
    while (from < text.size() && has(text[from])) ++from;
    return from;
  }

 private:
  std::array<bool, 256> members_{};
};

constexpr CharSet kAsciiNameChars([](char c) { return is_word_char(c) || c == '$'; });
constexpr CharSet kDigits(is_digit);
constexpr CharSet kSpaces(is_space);
constexpr CharSet kOperatorChars([](char c) { return std::string_view("<>=!~|&^#@?").find(c) != kNotFound; });
constexpr CharSet kMayStartBlank([](char c) {
  return c == '-' || c == '/' || c == '#' || c == kNoBreakSpace[0];
});

bool is_name_char(char c) { return kAsciiNameChars.has(c) || static_cast<unsigned char>(c) >= 0x80; }

TokenKind token_kind(PlaceholderKind kind) {
  switch (kind) {
    case PlaceholderKind::Hole: return TokenKind::Hole;
    case PlaceholderKind::Value: return TokenKind::Value;
    case PlaceholderKind::SurrogateKey: return TokenKind::SurrogateKey;
    case PlaceholderKind::Relation: return TokenKind::Relation;
    case PlaceholderKind::Star: return TokenKind::Star;
  }
  return TokenKind::Hole;
}

class Lexer {
 public:
  Lexer(std::string_view lower, Dialect dialect) : text_(lower), dialect_(dialect) {}

  Tokens run() {
    tokens_.list.reserve(text_.size() / 6 + 1);
    while (skip_blanks()) {
      const size_t begin = at_;
      add(scan(), begin);
    }
    for (const uint32_t open : open_) tokens_.list[open].partner = static_cast<uint32_t>(tokens_.list.size());
    if (!open_.empty()) note_damage(Damage::Kind::Unclosed, tokens_.list[open_.back()].range.begin);
    if (is(Dialect::Unknown) && (contains(text_, "\\'") || contains(text_, "\\\"") || contains(text_, "'''")))
      tokens_.is_ambiguous = true;
    add(TokenKind::End, at_);
    return std::move(tokens_);
  }

  // The next token, with brackets left unpaired.
  Token skim() {
    if (!skip_blanks()) return {};
    const size_t begin = at_;
    const size_t bracket = std::string_view("([{)]}").find(text_[at_]);
    if (bracket != kNotFound) ++at_;
    const TokenKind kind = bracket == kNotFound ? scan() : bracket < 3 ? TokenKind::Open : TokenKind::Close;
    return {text_.substr(begin, at_ - begin),
            {static_cast<uint32_t>(begin), static_cast<uint32_t>(at_)},
            0,
            kind};
  }

 private:
  char char_at(size_t index) const { return index < text_.size() ? text_[index] : '\0'; }
  bool looking_at(std::string_view part) const { return text_.substr(at_).starts_with(part); }
  bool is(Dialect dialect) const { return dialect_ == dialect; }

  void add(TokenKind kind, size_t begin) {
    const std::string_view text(text_.data() + begin, at_ - begin);
    const bool touches_hole = std::exchange(passed_hole_, false) || kind == TokenKind::Hole;
    const bool is_data = kind == TokenKind::String || kind == TokenKind::Quoted || kind == TokenKind::Number;
    const Spelling spelling = is_data ? Spelling() : Spelling(text);
    tokens_.has_holes |= touches_hole;
    Token& token = tokens_.list.emplace_back();
    token.text = text;
    token.range = {static_cast<uint32_t>(begin), static_cast<uint32_t>(at_)};
    token.kind = kind;
    token.touches_hole = touches_hole;
    token.spelling = spelling;
    if (kind == TokenKind::Close) token.partner = last_closed_;
    if (kind == TokenKind::Word) token.word_class = class_of(spelling);
  }

  // A quote without its partner upsets the brackets after it, so it is the better explanation.
  void note_damage(Damage::Kind kind, size_t at) {
    if (tokens_.damage && (kind != Damage::Kind::Quote || tokens_.damage->kind == kind)) return;
    tokens_.damage = {kind, {static_cast<uint32_t>(at), static_cast<uint32_t>(at + 1)}};
  }

  void skip_past(std::string_view closer, size_t from) {
    const size_t found = text_.find(closer, from);
    if (found == kNotFound) note_damage(closer == "*/" ? Damage::Kind::Comment : Damage::Kind::Quote, at_);
    at_ = found == kNotFound ? text_.size() : found + closer.size();
  }

  // A hole may hold a line break, and SQL after it.
  void skip_line_comment() {
    const size_t begin = at_;
    at_ = std::min(text_.find('\n', at_), text_.size());
    passed_hole_ = passed_hole_ || has_hole_marker(text_.substr(begin, at_ - begin));
    if (!is(Dialect::Unknown) || text_[begin] == '-' || tokens_.list.empty()) return;
    // After a value, `#` and `//` are operators in some dialects.
    const size_t end = tokens_.list.back().range.end;
    if (!contains(text_.substr(end, begin - end), "\n")) tokens_.is_ambiguous = true;
  }

  // False at the end of the text.
  bool skip_blanks() {
    at_ = kSpaces.run_end(text_, at_);
    return at_ < text_.size() && (!kMayStartBlank.has(text_[at_]) || skip_comments());
  }

  bool skip_comments() {
    for (; at_ < text_.size(); at_ = kSpaces.run_end(text_, at_)) {
      const char c = text_[at_];
      if (at_line_comment(c)) {
        skip_line_comment();
      } else if (c == '/' && char_at(at_ + 1) == '*') {
        skip_block_comment();
      } else if (c == kNoBreakSpace[0] && looking_at(kNoBreakSpace)) {
        at_ += kNoBreakSpace.size();
      } else {
        return true;
      }
    }
    return false;
  }

  bool at_line_comment(char c) const {
    const char next = char_at(at_ + 1);
    if (c == '-') return next == '-';
    if (c == '/') return next == '/' && dialects::kSlashComments.has(dialect_);
    return c == '#' && (is(Dialect::BigQuery) ||
                        (is(Dialect::Unknown) && next != '>' && next != '-' && !at_temporary_table()));
  }

  // T-SQL's and Redshift's `from #name`.
  bool at_temporary_table() const {
    const char next = char_at(at_ + 1);
    return char_at(at_) == '#' && (is_word_char(next) || next == '#') && !tokens_.list.empty() &&
           is_one_of(tokens_.list.back().text, {"from", "join", "into"});
  }

  void skip_block_comment() {
    if (dialects::kNestedComments.has(dialect_)) {
      size_t depth = 0;
      for (size_t i = at_; i + 1 < text_.size(); ++i) {
        const std::string_view pair = text_.substr(i, 2);
        if (pair != "/*" && pair != "*/") continue;
        ++i;
        depth = pair == "/*" ? depth + 1 : depth - 1;
        if (depth == 0) {
          at_ = i + 1;
          return;
        }
      }
    }
    const size_t inside = at_ + 2;
    skip_past("*/", inside);
    const bool may_nest = dialects::kMayNestComments.has(dialect_) || dialects::kNestedComments.has(dialect_);
    if (may_nest && contains(text_.substr(inside, at_ - inside), "/*")) tokens_.is_ambiguous = true;
  }

  TokenKind scan() {
    const char c = text_[at_];
    if (is_letter(c)) return scan_word();
    switch (c) {
      case ',':
        tokens_.has_slips |= !tokens_.list.empty() && tokens_.list.back().spelling == ",";
        ++at_;
        return TokenKind::Symbol;
      case ';':
        tokens_.has_semicolons = true;
        ++at_;
        return TokenKind::Semicolon;
      case '.':
        if (is_digit(char_at(at_ + 1)) && !follows_name()) return scan_number();
        ++at_;
        return TokenKind::Symbol;
      case '[': return skip_bracketed_name() ? TokenKind::Quoted : scan_open();
      case '(':
      case '{': return scan_open();
      case ')': return scan_close('(');
      case ']': return scan_close('[');
      case '}': return scan_close('{');
      case '\'':
      case '"':
      case '`': return scan_quoted("");
      case '$': return scan_dollar();
      default: break;
    }
    if (is_digit(c)) return scan_number();
    if (c == '#' && at_temporary_table()) {
      at_ = name_end(at_ + 2);
      return TokenKind::Word;
    }
    return is_name_char(c) || placeholder_here() ? scan_word() : scan_symbol();
  }

  // T-SQL's `[order date]`. In other dialects that is an array of one column, which reads the same column.
  bool skip_bracketed_name() {
    if (dialect_ != Dialect::Unknown) return false;
    // Where no array can stand, it may hold any sign.
    constexpr size_t kLongestName = 128;
    const Token previous = tokens_.list.empty() ? Token() : tokens_.list.back();
    const Spelling last = previous.spelling;
    const bool is_name = last.is_in({"as", "from", "join"}) || (last == "." && is_letter(char_at(at_ + 1)));
    if (!is_name && (follows_name() || is_digit(char_at(at_ + 1)))) return false;
    size_t end = at_ + 1;
    // After a value it may be a subscript: `parts [offset(0)]`.
    const bool starts_value =
        previous.kind == TokenKind::Symbol || previous.kind == TokenKind::Open || previous.is_reserved();
    const bool may_have_signs = starts_value && is_letter(char_at(end));
    const auto fits = [&](char c) {
      if (may_have_signs && std::string_view("-()/#%&?.").find(c) != kNotFound) return true;
      return is_name_char(c) || c == ' ' || (is_name && c >= ' ' && c != '[' && c != ']');
    };
    while (end - at_ <= kLongestName && fits(char_at(end))) ++end;
    if (end == at_ + 1 || char_at(end) != ']') return false;
    at_ = end + 1;
    return true;
  }

  bool follows_name() const {
    if (at_ == 0) return false;
    const char c = text_[at_ - 1];
    return is_name_char(c) || c == kMarkerClose || c == '`' || c == '"' || c == ')' || c == ']';
  }

  std::optional<Placeholder> placeholder_here() const {
    return char_at(at_) == kMarkerOpen ? read_placeholder(text_.substr(at_)) : std::nullopt;
  }

  size_t name_end(size_t from) const {
    from = kAsciiNameChars.run_end(text_, from);
    while (is_name_char(char_at(from)) && !text_.substr(from).starts_with(kNoBreakSpace)) ++from;
    return from;
  }

  TokenKind scan_number() {
    const size_t begin = at_;
    const auto skip_digits = [&] {
      at_ = kDigits.run_end(text_, at_);
      while (is_digit(char_at(at_)) || (char_at(at_) == '_' && is_digit(char_at(at_ + 1)))) ++at_;
    };
    skip_digits();
    if (char_at(at_) == '.' && char_at(at_ + 1) != '_' && name_end(at_ + 1) - at_ > 1 &&
        !is_digit(char_at(at_ + 1)) && char_at(at_ + 1) != 'e') {
      return TokenKind::Number;  // the end of a name with dashes: my-project-1.sales
    }
    if (char_at(at_) == '.') ++at_;
    skip_digits();
    if (char_at(at_) == 'e' && (char_at(at_ + 1) == '-' || char_at(at_ + 1) == '+')) at_ += 2;
    const std::string_view suffix = text_.substr(at_, name_end(at_) - at_);
    if (suffix.empty() || is_reserved(suffix)) return TokenKind::Number;
    at_ += suffix.size();
    const bool has_radix = is_one_of(text_.substr(begin, 2), {"0x", "0b", "0o"});
    const bool exponent = suffix.size() > 1 && suffix[0] == 'e' && is_digit(suffix[1]);
    const bool is_name = suffix.size() > 2 && !is_digit(suffix[0]) && !has_radix && !exponent;
    return is_name ? TokenKind::Word : TokenKind::Number;
  }

  TokenKind scan_word() {
    const size_t begin = at_;
    at_ = name_end(at_);
    const char next = char_at(at_);
    const bool may_go_on = next == '\'' || next == '"' || next == '&' || next == kMarkerOpen;
    return may_go_on ? scan_after_word(begin) : TokenKind::Word;
  }

  // Placeholders join the word that they touch, unless it is a keyword or they follow one.
  TokenKind scan_after_word(size_t begin) {
    const std::string_view head = text_.substr(begin, at_ - begin);
    if ((char_at(at_) == '\'' || char_at(at_) == '"') && is_string_prefix(head)) return scan_quoted(head);
    if (char_at(at_) == '&' && head == "u" && (looking_at("&'") || looking_at("&\""))) {
      ++at_;
      scan_quoted("u&");
      return TokenKind::String;  // a name too, since its escapes hide which it is
    }
    std::optional<Placeholder> placeholder = placeholder_here();
    if (!placeholder || is_reserved(head)) return TokenKind::Word;

    TokenKind kind = head.empty() ? token_kind(placeholder->kind) : TokenKind::Word;
    for (; placeholder; placeholder = placeholder_here()) {
      const bool is_text =
          placeholder->kind == PlaceholderKind::Hole || placeholder->kind == PlaceholderKind::Value;
      if (at_ > begin && !is_text) break;
      at_ += placeholder->length;
      passed_hole_ = passed_hole_ || placeholder->kind == PlaceholderKind::Hole;
      const size_t end = name_end(at_);
      // A table's name may end in a quote.
      const WordClass tail = class_of(Spelling(text_.substr(at_, end - at_)));
      if (tail == WordClass::Reserved ||
          (placeholder->kind == PlaceholderKind::Relation && tail != WordClass::Ordinary))
        break;
      if (end > at_) kind = TokenKind::Word;
      at_ = end;
      if (kind != TokenKind::Word && kind != TokenKind::Hole) break;
    }
    return kind;
  }

  bool is_string_prefix(std::string_view word) const {
    if (char_at(at_) == '"' && !double_quotes_are_strings()) return word == "r" && is(Dialect::Unknown);
    return is_one_of(word, {"r", "b", "e", "x", "n", "rb", "br"});
  }

  bool double_quotes_are_strings() const { return dialects::kDoubleQuotedStrings.has(dialect_); }

  // Whether the backslash at `index` of a string takes the next character with it.
  bool escapes(size_t index, std::string_view prefix) const {
    if (prefix == "e" || prefix == "u&") return prefix == "e";
    if (dialects::kPlainBackslash.has(dialect_)) return false;
    if (is(Dialect::Databricks)) return prefix != "r";
    if (!is(Dialect::Unknown) || char_at(index + 1) != '\'') return true;
    const char after = char_at(index + 2);
    return !is_space(after) && after != ',' && after != ')' && after != '\0';
  }

  TokenKind scan_quoted(std::string_view prefix) {
    const char quote = text_[at_];
    const bool is_string =
        quote == '\'' || (quote == '"' && (double_quotes_are_strings() || !prefix.empty()));
    const std::string_view triple = quote == '"' ? R"(""")" : "'''";
    const bool allows_triple = is(Dialect::BigQuery) || (is(Dialect::Unknown) && quote == '"');
    if (allows_triple && looking_at(triple)) {
      size_t end = at_ + triple.size();
      while (end < text_.size() && !text_.substr(end).starts_with(triple)) end += text_[end] == '\\' ? 2 : 1;
      skip_past(triple, end);
      return TokenKind::String;
    }
    const size_t begin = at_;
    for (size_t at = begin + 1; at < text_.size(); ++at) {
      const char c = text_[at];
      if (c != quote && c != '\\') continue;
      if (c == quote ? char_at(at + 1) == quote : is_string && escapes(at, prefix)) {
        ++at;
      } else if (c == quote) {
        at_ = at + 1;
        return is_string ? TokenKind::String : TokenKind::Quoted;
      }
    }
    at_ = text_.size();
    note_damage(Damage::Kind::Quote, begin);
    return TokenKind::String;
  }

  TokenKind scan_dollar() {
    if (char_at(at_ + 1) == '{') {
      skip_past("}", at_);
      return TokenKind::Parameter;
    }
    size_t end = at_ + 1;
    while (is_word_char(char_at(end))) ++end;
    if (char_at(end) == '$' && !is_digit(char_at(at_ + 1))) {
      skip_past(text_.substr(at_, end + 1 - at_), end + 1);
      return TokenKind::String;
    }
    at_ = end;
    return TokenKind::Parameter;
  }

  TokenKind scan_open() {
    open_.push_back(static_cast<uint32_t>(tokens_.list.size()));
    ++at_;
    return TokenKind::Open;
  }

  TokenKind scan_close(char opener) {
    ++at_;
    if (open_.empty() || tokens_.list[open_.back()].text[0] != opener) {
      note_damage(Damage::Kind::Unopened, at_ - 1);
      return TokenKind::Symbol;
    }
    tokens_.list[open_.back()].partner = static_cast<uint32_t>(tokens_.list.size());
    last_closed_ = open_.back();
    open_.pop_back();
    return TokenKind::Close;
  }

  TokenKind scan_symbol() {
    const char c = text_[at_];
    if (is_space(char_at(at_ + 1))) {
      ++at_;
      return TokenKind::Symbol;
    }
    if (const size_t name = at_ + (looking_at("@@") && !is(Dialect::Postgres) ? 2 : 1);
        c == '@' && is_word_char(char_at(name))) {
      at_ = name_end(name);
      return TokenKind::Parameter;
    }
    if (looking_at("%(") && text_.substr(name_end(at_ + 2)).starts_with(")s")) {
      at_ = name_end(at_ + 2) + 2;
      return TokenKind::Parameter;
    }
    static constexpr std::string_view kSymbols[] = {"::", ":=",  "->>", "->", "<->", "#-",
                                                    "~*", "!~*", "~~*", "**", "//"};
    for (const std::string_view symbol : kSymbols) {
      if (c == symbol[0] && looking_at(symbol)) {
        at_ += symbol.size();
        return TokenKind::Symbol;
      }
    }
    const size_t begin = at_++;
    while (kOperatorChars.has(c) && kOperatorChars.has(char_at(at_)) &&
           !(char_at(at_) == '@' && is_word_char(char_at(at_ + 1)) && c != '<' && c != '@')) {
      ++at_;
    }
    tokens_.has_slips |= at_ - begin == std::string_view("=======").size();
    return TokenKind::Symbol;
  }

  std::string_view text_;
  Dialect dialect_;
  size_t at_ = 0;
  Tokens tokens_;
  std::vector<uint32_t> open_;
  uint32_t last_closed_ = 0;
  bool passed_hole_ = false;  // since the last token
};

}  // namespace

Tokens tokenize(std::string_view text, Dialect dialect, Arena& arena) {
  const std::span<char> lower = arena.copy(std::span<const char>(text));
  lower_in_place(lower);
  return Lexer({lower.data(), lower.size()}, dialect).run();
}

std::vector<Range> find_inserted_rows(std::string_view text, Dialect dialect) {
  const std::string lower = to_lower(text);
  if (!contains(lower, "values")) return {};
  Lexer lexer(lower, dialect);
  std::vector<Range> runs;
  bool in_run = false;
  for (Token first = lexer.skim(); first.kind != TokenKind::End; first = lexer.skim()) {
    bool has_values = false;
    bool has_query = false;
    int depth = 0;
    Token token = first;
    while (token.kind != TokenKind::Semicolon && token.kind != TokenKind::End) {
      depth += token.kind == TokenKind::Open ? 1 : token.kind == TokenKind::Close ? -1 : 0;
      const std::string_view word = token.kind == TokenKind::Word ? token.text : std::string_view();
      has_values |= is_same_word(word, "values");
      has_query |= is_same_word(word, "select");
      token = lexer.skim();
      if (!is_one_of(word, {"begin", "declare"})) continue;
      if (!is_one_of(token.text, {";", "transaction", "work", "name"})) return runs;
    }
    const bool is_rows = first.text == "insert" && has_values && !has_query && depth == 0 &&
                         token.kind == TokenKind::Semicolon;
    if (is_rows) (in_run ? runs.back() : runs.emplace_back(first.range)).end = token.range.end;
    in_run = is_rows;
  }
  return runs;
}

std::string_view unquoted(std::string_view spelling) {
  if (spelling.starts_with('[')) return spelling.substr(1, spelling.size() - 2);
  const size_t open = spelling.find_first_of("'\"`$");
  if (open == kNotFound) return spelling;
  spelling.remove_prefix(open);
  size_t width = 1;
  if (spelling[0] == '$') {
    width = spelling.find('$', 1) + 1;
  } else if (spelling.size() >= 6 && spelling[1] == spelling[0] && spelling[2] == spelling[0] &&
             spelling.ends_with(spelling.substr(0, 3))) {
    width = 3;
  }
  return spelling.size() < 2 * width ? std::string_view()
                                     : spelling.substr(width, spelling.size() - 2 * width);
}

}  // namespace pipelint::sql
