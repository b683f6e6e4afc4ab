// Splits a Jinja template into tokens.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pipelint::jinja {

enum class TokenKind : uint8_t {
  Data,  // less the white space that a `-` strips
  PrintOpen,
  PrintClose,
  TagOpen,
  TagClose,
  Name,
  String,
  Integer,
  Float,
  Sign,
  End,
  Error,
};

struct Token {
  TokenKind kind = TokenKind::End;
  std::string_view text;  // a part of the template
};

struct Tokens {
  std::vector<Token> tokens;  // the last is End or Error
  std::string error;
};

Tokens tokenize(std::string_view text);

// A tag, a comment, or a whole `raw` block.
struct Tag {
  std::vector<Token> tokens;  // none for a comment, and at most its Data for `raw`
  size_t length = 0;          // with the white space that it strips after itself
};

// The one that `text` starts with, if Jinja can read it.
std::optional<Tag> read_tag(std::string_view text);

// The value of a String token; nothing when an escape is malformed.
std::optional<std::string> decode_string(std::string_view token);

}  // namespace pipelint::jinja
