#include <fmt/core.h>

#include <cmath>

#include "base/limits.h"
#include "base/text.h"
#include "base/utf8.h"
#include "lang/python/library/library.h"

namespace pipelint::python::eval {
namespace {

std::string float_text(double number) {
  std::string text = fmt::format("{}", number);
  if (std::isfinite(number) && text.find_first_of(".e") == std::string::npos) text += ".0";
  return text;
}

// Nothing for text beyond ASCII, where it takes Unicode's tables to tell what is printable.
std::optional<std::string> quoted(std::string_view text) {
  const char quote = contains(text, "'") && !contains(text, "\"") ? '"' : '\'';
  std::string result(1, quote);
  for (const char c : text) {
    const size_t named = std::string_view("\n\r\t").find(c);
    if (static_cast<unsigned char>(c) >= 0x80) return std::nullopt;
    if (c == quote || c == '\\' || named != std::string_view::npos) {
      result += {'\\', named != std::string_view::npos ? "nrt"[named] : c};
    } else {
      result += c < ' ' || c == '\x7f' ? fmt::format("\\x{:02x}", static_cast<int>(c)) : std::string(1, c);
    }
  }
  return result + quote;
}

Value join_two(Machine& m, const Value& left, const Value& right, Span span) {
  const auto part = [](const Value& value) { return value.text() ? *value.text() : pattern_of(value); };
  if (part(left).size() + part(right).size() > limits::kStringBytes)
    return m.unknown("a string that is too long", span);
  if (left.text() && left.text()->empty() && right.text()) return right.native().at(span);
  const std::string joined = std::string(part(left)).append(part(right));
  if (left.text() && right.text()) return m.string(joined, span);
  const Value result = unknown_text(m, left.text() ? right : left, span);
  auto& unknown = *result.as<Unknown>();
  unknown.pattern = m.keep(joined);
  if (!unknown.clock && right.is_unknown()) unknown.clock = right.as<Unknown>()->clock;
  return result;
}

Value container_repr(Machine& m, const Value& value, Span span) {
  const bool is_dict = value.is(Kind::Dict);
  const Items items = is_dict ? dict_items(m, value, DictPart::Pairs, span) : m.items(value, span);
  return with_exact(m, items, [&](const std::vector<Value>& all) {
    std::vector<Value> parts = {Value::borrowed(is_dict ? "{" : value.is(Kind::List) ? "[" : "(")};
    for (const Value& item : all) {
      if (m.dead()) return Value();
      if (parts.size() > 1) parts.push_back(Value::borrowed(", "));
      if (is_dict)
        parts.insert(parts.end(),
                     {to_repr(m, item.as<Sequence>()->items.front().value, span), Value::borrowed(": ")});
      parts.push_back(to_repr(m, is_dict ? item.as<Sequence>()->items.back().value : item, span));
    }
    parts.push_back(Value::borrowed(is_dict                ? "}"
                                    : value.is(Kind::List) ? "]"
                                    : all.size() == 1      ? ",)"
                                                           : ")"));
    return concatenate(m, parts, span);
  });
}

Value single_repr(Machine& m, const Value& value, Span span) {
  switch (value.kind()) {
    case Kind::None: return Value::borrowed("None", span);
    case Kind::Bool: return Value::borrowed(*value.as_bool() ? "True" : "False", span);
    case Kind::Int: return m.string(std::to_string(*value.as_int()), span);
    case Kind::Float: return m.string(float_text(*value.as_number()), span);
    case Kind::Str: {
      const std::optional<std::string> text = quoted(*value.text());
      return text ? m.string(*text, span) : Value();
    }
    case Kind::List:
    case Kind::Tuple:
    case Kind::Dict: return container_repr(m, value, span);
    default: {
      const Value method = special_method(m, value, "__repr__");
      return method.is(Kind::Absent) ? method : call_with(m, method, {}, span);
    }
  }
}

Value instance_str(Machine& m, const Value& value, Span span) {
  if (const Value method = special_method(m, value, "__str__"); !method.is(Kind::Absent))
    return call_with(m, method, {}, span);
  const Instance& instance = *value.as<Instance>();
  if (static_cast<const ClassInfo*>(instance.type)->flavor != ClassInfo::Flavor::Enum)
    return to_repr(m, value, span);
  const std::string_view base = builtin_name(foreign_base(*instance.type));
  if (base == "enum.StrEnum" || base == "enum.IntEnum") return m.to_str(instance.native, span);
  return concatenate(
      m, {Value::borrowed(instance.type->name), Value::borrowed("."), instance.attributes->find("name")},
      span);
}

}  // namespace

std::vector<std::string_view> characters(std::string_view text) {
  std::vector<std::string_view> all;
  for (size_t at = 0; at < text.size();) {
    const size_t begin = at;
    next_code_point(text, at);
    all.push_back(text.substr(begin, at - begin));
  }
  return all;
}

std::string_view pattern_of(const Value& value) {
  const auto* unknown = value.as<Unknown>();
  return unknown != nullptr && !unknown->pattern.empty() ? unknown->pattern : std::string_view(&kHole, 1);
}

Value unknown_text(Machine& m, const Value& cause, Span span) {
  const Value result = m.derived(cause, span);
  auto& unknown = *result.as<Unknown>();
  unknown.is_text = true;
  unknown.pattern = {&kHole, 1};
  if (const auto* time = cause.as<Time>()) unknown.clock = time->clock;
  return result;
}

Value concatenate(Machine& m, const std::vector<Value>& parts, Span span) {
  Value result = Value::borrowed("", span);
  std::string pending;  // known parts are gathered, to copy each once
  const auto add = [&](const Value& part) {
    result = m.split(result, [&](const Value& left) {
      return m.split(part, [&](const Value& right) { return join_two(m, left, right, span); });
    });
  };
  for (const Value& part : parts) {
    if (!m.step(span) || pending.size() > limits::kStringBytes) break;
    if (const auto text = part.text()) {
      pending += *text;
      continue;
    }
    if (!pending.empty()) add(m.string(std::exchange(pending, {}), span));
    add(part);
  }
  if (!pending.empty()) add(m.string(pending, span));
  return result;
}

Value to_repr(Machine& m, const Value& value, Span span) {
  const Machine::Depth depth(m);
  const Value text =
      m.step(span) ? m.split(value, [&](const Value& one) { return single_repr(m, one, span); }) : Value();
  return m.or_else(text, [&] { return unknown_text(m, value, span); });
}

Value Machine::to_str(const Value& value, Span span) {
  return split(value, [&](const Value& one) {
    if (one.is(Kind::Str) || (one.is_unknown() && one.as<Unknown>()->is_text)) return one;
    if (one.is(Kind::Path)) return Value::borrowed(*one.path_text(), span);
    if (is_unknown_path(one)) {
      const Value text = unknown_text(*this, one, span);
      text.as<Unknown>()->pattern = pattern_of(one);
      return text;
    }
    if (one.is(Kind::Time)) return time_text(*this, one, std::nullopt, span);
    if (one.is(Kind::Instance)) return instance_str(*this, one, span);
    const Value inside = plain(one);
    return inside.is(Kind::Str) ? inside : to_repr(*this, inside, span);
  });
}

}  // namespace pipelint::python::eval
