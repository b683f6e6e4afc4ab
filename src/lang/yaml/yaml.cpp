#include "lang/yaml/yaml.h"

#include "base/text.h"

namespace pipelint::yaml {

const Node& missing_node() {
  static const Node missing;
  return missing;
}

const Entry* Node::find(std::string_view key) const {
  for (const Entry& entry : entries) {
    if (is_same_word(entry.key->text, key)) return &entry;
  }
  return nullptr;
}

const Node& Node::operator[](std::string_view key) const {
  const Entry* entry = find(key);
  return entry != nullptr ? *entry->value : missing_node();
}

std::optional<std::string_view> Node::as_string() const {
  if (kind != Kind::String) return std::nullopt;
  return text;
}

std::string_view describe(Kind kind) {
  switch (kind) {
    case Kind::Missing: return "nothing";
    case Kind::Null: return "null";
    case Kind::Boolean: return "a boolean";
    case Kind::Integer: return "an integer";
    case Kind::Float: return "a number";
    case Kind::Timestamp: return "a date";
    case Kind::String: return "a string";
    case Kind::Sequence: return "a list";
    case Kind::Mapping: return "a mapping";
  }
  return {};
}

}  // namespace pipelint::yaml
