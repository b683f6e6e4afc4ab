#include <fmt/core.h>

#include "base/text.h"
#include "lang/pylib/format.h"
#include "lang/python/eval/faults.h"
#include "lang/python/library/library.h"

namespace pipelint::python::eval {
namespace {

Value with_spec(Machine& m, const Value& value, std::string_view spec, Span span) {
  if (!value.text() && !value.as_number()) return {};
  const pylib::Scalar scalar = value.text()     ? pylib::Scalar(*value.text())
                               : value.as_int() ? pylib::Scalar(*value.as_int())
                                                : pylib::Scalar(*value.as_number());
  const std::optional<std::string> text = pylib::apply_spec(scalar, spec);
  return text ? m.string(*text, span) : Value();
}

Value format_single(Machine& m, const Value& value, std::string_view spec, Span span) {
  if (const Value method = special_method(m, value, "__format__"); !method.is(Kind::Absent)) {
    return call_with(m, method, {m.string(spec, span)}, span);
  }
  if (const auto* instance = value.as<Instance>();
      instance != nullptr && special_method(m, value, "__str__").is(Kind::Absent)) {
    const bool is_enum = static_cast<const ClassInfo*>(instance->type)->flavor == ClassInfo::Flavor::Enum;
    if (is_enum && is_one_of(builtin_name(foreign_base(*instance->type)), {"str", "int"})) {
      return unknown_text(m, m.unknown("an enum's text, which depends on the Python version", span), span);
    }
  }
  if (spec.empty()) return m.to_str(value, span);
  if (value.is(Kind::Time)) return time_text(m, value, spec, span);
  return m.or_else(with_spec(m, plain(value), spec, span), [&] { return unknown_text(m, value, span); });
}

Value field_value(Machine& m, const pylib::BraceField& field, const Call& call, size_t& next) {
  const std::optional<size_t> position = field.argument.empty() ? next++ : pylib::as_index(field.argument);
  const Argument* argument = call.find(position.value_or(SIZE_MAX), field.argument);
  if (argument == nullptr) {
    const std::string name = position ? std::to_string(*position) : std::string(field.argument);
    if (!call.more_positional && !call.more_keywords)
      report_operation(m, {}, fmt::format("`format` is given nothing for the field `{{{}}}`", name),
                       "give the argument, or double the braces that are meant as text", call.span);
    return m.unknown("a missing argument of `format()`", call.span);
  }
  Value value = argument->value;
  for (const auto& [name, is_key] : field.path) {
    const std::optional<size_t> index = pylib::as_index(name);
    const Value key = index ? Value::integer(static_cast<int64_t>(*index)) : Value::borrowed(name);
    value = is_key ? get_item(m, value, key, call.span) : m.attribute(value, name, call.span);
  }
  return value;
}

Value fill_braces(Machine& m, std::string_view format, const Call& call, size_t& next) {
  const Machine::Depth depth(m);
  std::vector<Value> parts;
  while (!format.empty() && m.step(call.span)) {
    const auto piece = pylib::take_brace_piece(format);
    if (!piece) return m.fail("ValueError", "a format with a stray brace", call.span);
    parts.push_back(Value::borrowed(piece->literal));
    if (!piece->field) continue;
    const Value value = field_value(m, *piece->field, call, next);
    const Value spec = fill_braces(m, piece->field->spec, call, next);
    parts.push_back(format_value(m, value, piece->field->conversion, spec, call.span));
  }
  return concatenate(m, parts, call.span);
}

}  // namespace

Value format_value(Machine& m, const Value& value, std::string_view conversion, const Value& spec,
                   Span span) {
  const Value converted = conversion.empty()  ? value
                          : conversion == "s" ? m.to_str(value, span)
                                              : to_repr(m, value, span);
  if (!spec.text()) return unknown_text(m, spec, span);
  return m.split(converted, [&](const Value& one) { return format_single(m, one, *spec.text(), span); });
}

Value format_braces(Machine& m, std::string_view format, const Call& arguments) {
  size_t next = 0;
  return fill_braces(m, format, arguments, next);
}

Value format_percent(Machine& m, std::string_view format, const Value& arguments, Span span) {
  const Items items = arguments.is(Kind::Tuple) ? m.items(arguments, span) : Items{{{arguments, {}}}};
  std::vector<Value> parts;
  size_t next = 0;
  while (!format.empty() && m.step(span)) {
    const auto piece = pylib::take_percent_piece(format);
    if (!piece) return unknown_text(m, arguments, span);
    parts.push_back(Value::borrowed(piece->literal));
    if (!piece->field) continue;
    const pylib::PercentField& field = *piece->field;
    Value value = field.key ? get_item(m, arguments, Value::borrowed(*field.key), span)
                  : items.is_exact() && next < items.items.size() ? items.items[next++].value
                                                                  : m.derived(arguments, span);
    if (field.takes_integer && value.is(Kind::Float))
      value = call_with(m, external(m, "int", span), {value}, span);
    parts.push_back(format_value(m, value, field.conversion, m.string(field.spec, span), span));
  }
  return concatenate(m, parts, span);
}

}  // namespace pipelint::python::eval
