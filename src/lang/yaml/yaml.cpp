#include "lang/yaml/yaml.h"

namespace pipelint::yaml {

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
