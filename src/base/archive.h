#pragma once

#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/span.h"

// Plain structs as bytes that only the same build of pipelint can read. One `transfer` serves both ways.
namespace pipelint {

class ArchiveWriter {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (transfer(*this, const_cast<Values&>(values)), ...);
  }

  void raw(const void* data, size_t size) { bytes.append(static_cast<const char*>(data), size); }
  void text(std::string_view text) { raw(text.data(), count(text.size())); }
  size_t count(size_t known);
  void file(FileId file);

  std::string bytes;

 private:
  std::vector<FileId> files_{FileId()};
};

struct ArchiveEndsEarly {};

class ArchiveReader {
 public:
  explicit ArchiveReader(std::string_view bytes) : rest_(bytes) {}

  template <class... Values>
  void operator()(Values&... values) {
    (transfer(*this, values), ...);
  }

  std::string_view take(size_t size) {
    if (size > rest_.size()) throw ArchiveEndsEarly();
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  void raw(void* data, size_t size) { std::memcpy(data, take(size).data(), size); }
  void text(std::string& text) { text = take(number()); }

  size_t count(size_t /*known*/) {
    const size_t value = number();
    if (value > rest_.size()) throw ArchiveEndsEarly();
    return value;
  }

  void file(FileId& file) {
    const size_t index = number();
    file = index < files_.size() ? files_[index] : new_file();
  }

 private:
  size_t number() {
    const bool is_short = !rest_.empty() && static_cast<unsigned char>(rest_[0]) < 0x80;
    return is_short ? static_cast<unsigned char>(take(1)[0]) : long_number();
  }
  size_t long_number();
  FileId new_file();

  std::string_view rest_;
  std::vector<FileId> files_{FileId()};
};

template <class Archive, class Number>
  requires std::is_arithmetic_v<Number> || std::is_enum_v<Number>
void transfer(Archive& archive, Number& number) {
  archive.raw(&number, sizeof number);
}

template <class Archive>
void transfer(Archive& archive, FileId& file) {
  archive.file(file);
}

template <class Archive>
void transfer(Archive& archive, std::string& text) {
  archive.text(text);
}

// Neither of these changes a value that is being written.
template <class Archive, class Item>
void transfer(Archive& archive, std::vector<Item>& items) {
  if (const size_t size = archive.count(items.size()); size != items.size()) items.resize(size);
  for (Item& item : items) archive(item);
}

template <class Archive, class Item>
void transfer(Archive& archive, std::optional<Item>& item) {
  if (archive.count(item ? 1 : 0) == 0) return;
  archive(item ? *item : item.emplace());
}

// Names each field of a struct, and stops compiling when the struct gains or loses one.
#define PIPELINT_FIELDS(Type, ...)                                                        \
  template <class Archive>                                                                \
  void transfer(Archive& archive, Type& whole) { /* NOLINT(bugprone-macro-parentheses) */ \
    auto& [__VA_ARGS__] = whole;                                                          \
    archive(__VA_ARGS__);                                                                 \
  }

PIPELINT_FIELDS(Span, file, begin, end)
PIPELINT_FIELDS(Located<std::string>, value, span)

}  // namespace pipelint
