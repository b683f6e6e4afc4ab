#include "dbt/value.h"

#include <utility>

namespace pipelint::dbt {
namespace {

Hash hash_span(Hash seed, Span span) {
  return hash_combine(hash_combine(seed, std::hash<FileId>()(span.file)), Hash{span.begin} << 32 | span.end);
}

}  // namespace

Value Value::boolean(bool value, Span span) {
  return {Kind::Boolean, value ? "true" : "false", {}, {}, span};
}
Value Value::number(std::string text, Span span) { return {Kind::Number, std::move(text), {}, {}, span}; }
Value Value::string(std::string text, Span span) { return {Kind::String, std::move(text), {}, {}, span}; }
Value Value::list(std::vector<Value> items, Span span) {
  return {Kind::List, {}, std::move(items), {}, span};
}

std::optional<bool> Value::truth() const {
  switch (kind) {
    case Kind::Unknown: return std::nullopt;
    case Kind::Null: return false;
    case Kind::Boolean: return text == "true";
    case Kind::Number: return text.find_first_not_of("+-0.") != std::string::npos;
    case Kind::String: return !text.empty();
    default: return !items.empty();
  }
}

const Value* Value::find(std::string_view key) const {
  for (size_t i = 0; i < keys.size(); ++i) {
    if (keys[i].value == key) return &items[i];
  }
  return nullptr;
}

Value* Value::find(std::string_view key) { return const_cast<Value*>(std::as_const(*this).find(key)); }

void Value::set(Located<std::string> key, Value value) {
  if (Value* present = find(key.value)) {
    keys[static_cast<size_t>(present - items.data())].span = key.span;
    *present = std::move(value);
    return;
  }
  keys.push_back(std::move(key));
  items.push_back(std::move(value));
}

Hash Value::hash() const {
  Hash hash = hash_span(hash_combine(static_cast<Hash>(kind), hash_text(text)), span);
  for (const Located<std::string>& key : keys)
    hash = hash_span(hash_combine(hash, hash_text(key.value)), key.span);
  for (const Value& item : items) hash = hash_combine(hash, item.hash());
  return hash;
}

}  // namespace pipelint::dbt
