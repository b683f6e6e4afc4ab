#include "dbt/value.h"

#include <utility>

#include "base/text.h"

namespace pipelint::dbt {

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
    if (is_same_word(keys[i].value, key)) return &items[i];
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
  Hash hash = hash_combine(hash_text(text) + static_cast<Hash>(kind), hash_span(span));
  for (const Located<std::string>& key : keys)
    hash = hash_combine(hash + hash_text(key.value), hash_span(key.span));
  for (const Value& item : items) hash = hash_combine(hash, item.hash());
  return hash;
}

}  // namespace pipelint::dbt
