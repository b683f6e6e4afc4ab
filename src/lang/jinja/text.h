// Jinja's strings, which may have unknown parts and remember where each part was written.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/hole.h"

namespace pipelint::jinja {

struct Node;

// What is not known about a string is written into it, so that it survives macros and filters.
// Besides markers it may hold choices, which list the alternatives that an unknown condition gave.
inline constexpr char kChoiceOpen = '\x03';
inline constexpr char kChoiceNext = '\x04';
inline constexpr char kChoiceClose = '\x05';

inline bool is_reserved(char c) { return c >= kMarkerOpen && c <= kChoiceClose; }
bool has_reserved(std::string_view bytes);

// Input must pass through this, so that it cannot forge a marker. The length stays.
std::string without_reserved(std::string_view bytes);

// Where the bytes from `offset` to the next mark came from.
struct Mark {
  static constexpr uint32_t kComputed = UINT32_MAX;

  uint32_t offset = 0;
  uint32_t source = kComputed;    // their offset in the node's file, if they stand there as they are
  const Node* node = nullptr;     // the data or literal, or else the first expression to print them
  const Node* printer = nullptr;  // the last expression to print them
};

struct Text {
  std::string_view bytes;
  std::span<const Mark> marks;  // none, or the first is at 0
  bool partial = false;         // it holds a marker or a choice
};

class TextBuilder {
 public:
  void append(std::string_view bytes) { append(Text{bytes}); }
  void append(const Text& text, const Node* printer = nullptr) {
    append(text, 0, text.bytes.size(), printer);
  }
  void append(const Text& text, size_t begin, size_t end, const Node* printer = nullptr);
  void truncate(size_t size);
  void reserve(size_t bytes, size_t marks) {
    bytes_.reserve(bytes);
    marks_.reserve(marks);
  }

  size_t size() const { return bytes_.size(); }
  Text view() const { return {bytes_, marks_}; }  // until the next change; `partial` is not set

 private:
  std::string bytes_;
  std::vector<Mark> marks_;
};

// Texts without choices that between them show every alternative, at most `limit` of them. A choice
// with more alternatives than that becomes `hole`.
std::vector<TextBuilder> resolve_choices(const Text& text, size_t limit, std::string_view hole);

}  // namespace pipelint::jinja
