#include <fmt/core.h>

#include <cmath>

#include "base/text.h"
#include "base/utf8.h"
#include "lang/python/library/library.h"

namespace pipelint::python::eval {
namespace {

constexpr size_t kMaxWidth = 10'000;

// [[fill]align][sign][0][width][grouping][.precision][type]
struct Spec {
  char fill = ' ';
  char align = 0;
  char sign = 0;
  char grouping = 0;
  char type = 0;
  size_t width = 0;
  std::optional<size_t> precision;
};

char take(std::string_view& text, std::string_view choices) {
  if (text.empty() || !contains(choices, text.substr(0, 1))) return 0;
  const char taken = text[0];
  text.remove_prefix(1);
  return taken;
}

size_t take_number(std::string_view& text) {
  size_t number = 0;
  while (number <= kMaxWidth) {
    const char digit = take(text, "0123456789");
    if (digit == 0) break;
    number = number * 10 + static_cast<size_t>(digit - '0');
  }
  return number;
}

std::optional<Spec> parse_spec(std::string_view text, bool is_number) {
  Spec spec;
  const bool has_fill = text.size() > 1 && contains("<>^=", text.substr(1, 1));
  if (has_fill) spec.fill = take(text, text);
  spec.align = take(text, "<>^=");
  spec.sign = take(text, "+- ");
  if (take(text, "0") != 0 && !has_fill) {
    spec.fill = '0';
    if (spec.align == 0 && is_number) spec.align = '=';
  }
  if (spec.align == 0) spec.align = is_number ? '>' : '<';
  spec.width = take_number(text);
  spec.grouping = take(text, ",_");
  if (take(text, ".") != 0) spec.precision = take_number(text);
  spec.type = take(text, is_number ? "dxXobfeg%" : "s");
  const bool is_modest = spec.width <= kMaxWidth && spec.precision.value_or(0) <= kMaxWidth;
  return text.empty() && is_modest && (spec.grouping == 0 || spec.align != '=') ? std::optional(spec)
                                                                                : std::nullopt;
}

// Without the sign.
std::optional<std::string> digits_of(const Value& value, const Spec& spec) {
  const double size = std::fabs(*value.as_number());
  const size_t precision = spec.precision.value_or(6);
  if (spec.type == 'f') return fmt::format("{:.{}f}", size, precision);
  if (spec.type == 'e') return fmt::format("{:.{}e}", size, precision);
  if (spec.type == 'g') return fmt::format("{:.{}g}", size, precision);
  if (spec.type == '%') return fmt::format("{:.{}f}%", size * 100, precision);
  if (!value.as_int() || *value.as_int() == INT64_MIN) return std::nullopt;
  if (spec.grouping != 0 && spec.type != 0 && spec.type != 'd') return std::nullopt;
  return fmt::format(fmt::runtime(fmt::format("{{:{}}}", spec.type == 0 ? 'd' : spec.type)),
                     std::abs(*value.as_int()));
}

std::string pad(std::string_view sign, std::string_view text, const Spec& spec) {
  const size_t missing = spec.width - std::min(spec.width, sign.size() + count_code_points(text));
  const size_t before = spec.align == '>' ? missing : spec.align == '^' ? missing / 2 : 0;
  const size_t inside = spec.align == '=' ? missing : 0;
  return std::string(before, spec.fill)
      .append(sign)
      .append(inside, spec.fill)
      .append(text)
      .append(missing - before - inside, spec.fill);
}

Value apply_spec(Machine& m, const Value& value, std::string_view spec_text, Span span) {
  const std::optional<Spec> spec = parse_spec(spec_text, value.as_number().has_value());
  if (!spec) return {};
  if (auto text = value.text()) {
    size_t end = 0;
    for (size_t count = 0; end < text->size() && count < spec->precision.value_or(text->size()); ++count)
      next_code_point(*text, end);
    return m.string(pad("", text->substr(0, end), *spec), span);
  }
  std::optional<std::string> digits = value.as_number() ? digits_of(value, *spec) : std::nullopt;
  if (!digits) return {};
  for (size_t at = std::min(digits->find_first_not_of("0123456789"), digits->size());
       spec->grouping != 0 && at > 3; at -= 3) {
    digits->insert(at - 3, 1, spec->grouping);
  }
  const std::string_view sign = std::signbit(*value.as_number()) ? "-"
                                : spec->sign == '+'              ? "+"
                                : spec->sign == ' '              ? " "
                                                                 : "";
  return m.string(pad(sign, *digits, *spec), span);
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
  return m.or_else(apply_spec(m, plain(value), spec, span), [&] { return unknown_text(m, value, span); });
}

// `name.attribute[key]`
Value field_value(Machine& m, std::string_view field, const Call& call, size_t& next) {
  const auto as_index = [](std::string_view text) {
    const size_t number = take_number(text);
    return text.empty() ? std::optional(number) : std::nullopt;
  };
  size_t end = std::min(field.find_first_of(".["), field.size());
  const std::optional<size_t> position = end == 0 ? next++ : as_index(field.substr(0, end));
  const Argument* argument = call.find(position.value_or(SIZE_MAX), field.substr(0, end));
  if (argument == nullptr) return m.unknown("a missing argument of `format()`", call.span);
  Value value = argument->value;
  while (end < field.size()) {
    const bool is_key = field[end] == '[';
    const size_t begin = end + 1;
    end = std::min(field.find_first_of(is_key ? "]" : ".[", begin), field.size());
    const std::string_view name = field.substr(begin, end - begin);
    const Value key =
        as_index(name) ? Value::integer(static_cast<int64_t>(*as_index(name))) : Value::borrowed(name);
    value = is_key ? get_item(m, value, key, call.span) : m.attribute(value, name, call.span);
    if (is_key) ++end;
  }
  return value;
}

Value fill_braces(Machine& m, std::string_view format, const Call& call, size_t& next) {
  const Machine::Depth depth(m);
  std::vector<Value> parts;
  while (!format.empty() && m.step(call.span)) {
    const size_t brace = std::min(format.find_first_of("{}"), format.size());
    const bool is_doubled = brace + 1 < format.size() && format[brace + 1] == format[brace];
    parts.push_back(Value::borrowed(format.substr(0, brace + (is_doubled ? 1 : 0))));
    format.remove_prefix(brace + (is_doubled ? 2 : 0));
    if (is_doubled || format.empty()) continue;

    size_t close = 1;
    for (int open = 1; close < format.size(); ++close) {
      open += format[close] == '{' ? 1 : format[close] == '}' ? -1 : 0;
      if (open == 0) break;
    }
    if (format[0] == '}' || close == format.size())
      return m.fail("ValueError", "a format with a stray brace", call.span);
    const std::string_view field = format.substr(1, close - 1);
    const size_t colon = std::min(field.find(':'), field.size());
    const size_t mark = std::min(field.find('!'), colon);
    const Value value = field_value(m, field.substr(0, mark), call, next);
    const Value spec = fill_braces(m, field.substr(std::min(colon + 1, field.size())), call, next);
    parts.push_back(format_value(m, value, mark < colon ? field.substr(mark + 1, 1) : "", spec, call.span));
    format.remove_prefix(close + 1);
  }
  return concatenate(m, parts, call.span);
}

// Translates what follows a `%` and its key into a format spec.
Value percent_field(Machine& m, std::string_view& format, const Value& value, Span span) {
  std::string flags;
  while (const char flag = take(format, "-+ 0#")) flags += flag;
  const size_t width = take_number(format);
  const std::string precision = take(format, ".") != 0 ? fmt::format(".{}", take_number(format)) : "";
  const char type = take(format, "srdifegxXo");
  const bool is_text = type == 's' || type == 'r';
  const bool is_integer = contains("dixXo", {&type, 1});
  if (type == 0 || contains(flags, "#") || (is_integer && !precision.empty())) return {};
  const std::string_view align = contains(flags, "-") ? "<" : is_text ? ">" : "";
  const std::string_view sign = is_text ? "" : contains(flags, "+") ? "+" : contains(flags, " ") ? " " : "";
  const std::string spec =
      fmt::format("{}{}{}{}{}{}", align, sign, align.empty() && contains(flags, "0") ? "0" : "",
                  width > 0 ? std::to_string(width) : "", precision,
                  is_text       ? 's'
                  : type == 'i' ? 'd'
                                : type);
  const Value whole =
      is_integer && value.is(Kind::Float) ? call_with(m, external(m, "int", span), {value}, span) : value;
  return format_value(m, whole, is_text ? std::string_view(&type, 1) : "",
                      m.string(spec == ">s" ? "" : spec, span), span);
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
    const size_t percent = std::min(format.find('%'), format.size());
    parts.push_back(Value::borrowed(format.substr(0, percent)));
    format.remove_prefix(percent);
    if (take(format, "%") == 0) break;
    if (take(format, "%") != 0) {
      parts.push_back(Value::borrowed("%"));
      continue;
    }
    Value value;
    if (const size_t close = format.find(')'); format.starts_with('(') && close != std::string_view::npos) {
      value = get_item(m, arguments, Value::borrowed(format.substr(1, close - 1)), span);
      format.remove_prefix(close + 1);
    } else {
      value = items.is_exact() && next < items.items.size() ? items.items[next++].value
                                                            : m.derived(arguments, span);
    }
    parts.push_back(percent_field(m, format, value, span));
    if (parts.back().is(Kind::Absent)) return unknown_text(m, arguments, span);
  }
  return concatenate(m, parts, span);
}

}  // namespace pipelint::python::eval
