// A word or a symbol as one number, so that tokens are told apart without comparing text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace pipelint::sql {

// A short text is its bytes and its length. A long one is a hash, which has the top bit set.
class Spelling {
 public:
  constexpr Spelling() = default;
  constexpr explicit Spelling(std::string_view text)
      : code_(text.size() < kWidth ? pack(text) : hash(text)) {}
  consteval Spelling(const char* literal) : Spelling(std::string_view(literal)) {}

  bool operator==(const Spelling&) const = default;
  uint64_t code() const { return code_; }

  bool is_in(std::initializer_list<Spelling> choices) const {
    for (const Spelling choice : choices) {
      if (code_ == choice.code_) return true;
    }
    return false;
  }

 private:
  static constexpr size_t kWidth = 8;

  static constexpr uint64_t byte(const char* text, size_t index) {
    return uint64_t{static_cast<unsigned char>(text[index])} << 8 * index;
  }

  // Compilers make one load of this.
  static constexpr uint64_t four_bytes(const char* text) {
    return byte(text, 0) | byte(text, 1) | byte(text, 2) | byte(text, 3);
  }

  // The reads overlap, which spares a loop.
  static constexpr uint64_t pack(std::string_view text) {
    const char* const first = text.data();
    const size_t size = text.size();
    if (size == 0) return 0;
    const uint64_t bytes = size < 4 ? byte(first, 0) | byte(first, size / 2) | byte(first, size - 1)
                                    : four_bytes(first) | four_bytes(first + size - 4) << 8 * (size - 4);
    return bytes | uint64_t{size} << 56;
  }

  static constexpr uint64_t hash(std::string_view text) {
    uint64_t code = text.size();
    const auto add = [&](size_t at) {
      code = (code ^ (four_bytes(&text[at]) | four_bytes(&text[at + 4]) << 32)) * 0x9e3779b97f4a7c15;
      code ^= code >> 29;
    };
    for (size_t at = 0; at + kWidth < text.size(); at += kWidth) add(at);
    add(text.size() - kWidth);
    return code | uint64_t{1} << 63;
  }

  uint64_t code_ = 0;
};

}  // namespace pipelint::sql
