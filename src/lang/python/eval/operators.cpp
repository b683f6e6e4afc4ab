#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/limits.h"
#include "lang/python/eval/faults.h"
#include "lang/python/library/library.h"

namespace pipelint::python::eval {
namespace {

// In the order of Operator.
constexpr std::array<std::string_view, 13> kMethodNames = {"add", "sub", "mul",    "truediv", "floordiv",
                                                           "mod", "pow", "matmul", "lshift",  "rshift",
                                                           "and", "or",  "xor"};

std::optional<int64_t> power(int64_t base, int64_t exponent) {
  int64_t result = 1;
  if (exponent > 64) return std::nullopt;
  for (; exponent > 0; --exponent) {
    if (__builtin_mul_overflow(result, base, &result)) return std::nullopt;
  }
  return result;
}

// Nothing beyond 64 bits.
std::optional<int64_t> integer_arithmetic(Operator op, int64_t a, int64_t b) {
  int64_t result = 0;
  switch (op) {
    case Operator::Add: return __builtin_add_overflow(a, b, &result) ? std::nullopt : std::optional(result);
    case Operator::Subtract:
      return __builtin_sub_overflow(a, b, &result) ? std::nullopt : std::optional(result);
    case Operator::Multiply:
      return __builtin_mul_overflow(a, b, &result) ? std::nullopt : std::optional(result);
    case Operator::FloorDivide:
    case Operator::Modulo: {
      if (a == INT64_MIN) return std::nullopt;
      const bool rounds_up = a % b != 0 && (a < 0) != (b < 0);
      return op == Operator::Modulo ? a % b + (rounds_up ? b : 0) : a / b - (rounds_up ? 1 : 0);
    }
    case Operator::Power: return power(a, b);
    case Operator::ShiftLeft:
      return b < 0 || b > 62 ? std::nullopt : integer_arithmetic(Operator::Multiply, a, int64_t{1} << b);
    case Operator::ShiftRight: return b < 0 ? std::nullopt : std::optional(a >> std::min<int64_t>(b, 63));
    case Operator::BitAnd: return a & b;
    case Operator::BitOr: return a | b;
    case Operator::BitXor: return a ^ b;
    default: return std::nullopt;
  }
}

std::optional<double> real_arithmetic(Operator op, double a, double b) {
  const auto modulo = [&] {
    const double rest = std::fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
  };
  switch (op) {
    case Operator::Add: return a + b;
    case Operator::Subtract: return a - b;
    case Operator::Multiply: return a * b;
    case Operator::Divide: return a / b;
    case Operator::FloorDivide: return std::round((a - modulo()) / b);
    case Operator::Modulo: return modulo();
    case Operator::Power: return std::pow(a, b);
    default: return std::nullopt;
  }
}

Value arithmetic(Machine& m, Operator op, const Value& left, const Value& right, Span span) {
  const bool divides = op == Operator::Divide || op == Operator::FloorDivide || op == Operator::Modulo;
  if (divides && right.as_number() == 0) {
    if (m.trusts(Value::none()))
      report_operation(m, {right}, "this divides by zero", "check the divisor first", span);
    return m.fail("ZeroDivisionError", "a division by zero", span);
  }
  if (left.as_int() && right.as_int() && op != Operator::Divide &&
      (op != Operator::Power || right.as_int() >= 0)) {
    const std::optional<int64_t> result = integer_arithmetic(op, *left.as_int(), *right.as_int());
    if (!result) return m.unknown("a number that is too large", span);
    const bool is_logical = left.is(Kind::Bool) && right.is(Kind::Bool) && op >= Operator::BitAnd;
    return is_logical ? Value::boolean(*result != 0, span) : Value::integer(*result, span);
  }
  const std::optional<double> result = real_arithmetic(op, *left.as_number(), *right.as_number());
  return result && std::isfinite(*result) ? Value::real(*result, span) : Value();
}

Value repeat(Machine& m, const Value& value, int64_t times, Span span) {
  const auto count = static_cast<size_t>(std::max<int64_t>(times, 0));
  if (const auto text = value.text()) {
    if (text->empty()) return value;
    if (count > limits::kStringBytes / text->size()) return m.unknown("a string that is too long", span);
    std::string result;
    for (size_t i = 0; i < count; ++i) result += *text;
    return m.string(result, span);
  }
  if (!value.is(Kind::List) && !value.is(Kind::Tuple)) return {};
  const Items items = m.items(value, span);
  if (count > limits::kListItems / std::max<size_t>(items.items.size(), 1))
    return m.unknown("a list that is too long", span);
  const Value result = m.sequence(value.kind(), {}, span);
  for (size_t i = 0; i < count && m.step(span); ++i) extend(m, result, items);
  return result;
}

Items filtered(Machine& m, const Value& source, Operator test, const Value& other, Span span) {
  Items items = m.items(source, span);
  for (Alternative& item : items.items) item.guard = item.guard & compare(m, test, item.value, other, span);
  return items;
}

Value set_operation(Machine& m, Operator op, const Value& left, const Value& right, Span span) {
  if (op != Operator::Subtract && op < Operator::BitAnd) return {};
  const Operator test = op == Operator::BitAnd ? Operator::In : Operator::NotIn;
  const Value result = new_sequence(
      m, Kind::Set, op == Operator::BitOr ? m.items(left, span) : filtered(m, left, test, right, span), span);
  if (op == Operator::BitOr) extend(m, result, m.items(right, span));
  if (op == Operator::BitXor) extend(m, result, filtered(m, right, test, left, span));
  return result;
}

Value container_operation(Machine& m, Operator op, const Value& left, const Value& right, Span span) {
  const auto is_set = [](const Value& value) { return value.is(Kind::Set) || value.is(Kind::View); };
  if (is_set(left) && is_set(right)) return set_operation(m, op, left, right, span);

  // With an unknown side the result keeps what is known.
  const Kind kind = left.is_unknown() ? right.kind() : left.kind();
  if (!right.is(kind) && !right.is_unknown()) return {};
  if (op == Operator::Add && (kind == Kind::List || kind == Kind::Tuple)) {
    const Value result = new_sequence(m, kind, m.items(left, span), span);
    extend(m, result, m.items(right, span));
    return result;
  }
  if (op != Operator::BitOr || kind != Kind::Dict) return {};
  const Value result = new_dict(m, span);
  update(m, *result.as<Dict>(), left, span);
  update(m, *result.as<Dict>(), right, span);
  return result;
}

Value builtin_operation(Machine& m, Operator op, const Value& left, const Value& right, Span span) {
  if (left.as_number() && right.as_number()) return arithmetic(m, op, left, right, span);
  const auto is_text = [](const Value& value) {
    return value.is(Kind::Str) || (value.is_unknown() && value.as<Unknown>()->is_text);
  };
  if (op == Operator::Add && (is_text(left) || is_text(right))) {
    const bool fits =
        (left.is(Kind::Str) || left.is_unknown()) && (right.is(Kind::Str) || right.is_unknown());
    return fits ? concatenate(m, {left, right}, span) : Value();
  }
  if (op == Operator::Modulo && left.is(Kind::Str)) return format_percent(m, *left.text(), right, span);
  if (left.is(Kind::Time) || right.is(Kind::Time)) return time_operation(m, op, left, right, span);
  if (op == Operator::Multiply && right.as_int()) return repeat(m, left, *right.as_int(), span);
  if (op == Operator::Multiply && left.as_int()) return repeat(m, right, *left.as_int(), span);
  if (op == Operator::Divide && (left.is(Kind::Path) || right.is(Kind::Path) || is_unknown_path(left))) {
    return call_with(m, external(m, "pathlib.Path", span), {left, right}, span);
  }
  return container_operation(m, op, left, right, span);
}

Value overloaded(Machine& m, Operator op, const Value& self, const Value& other, bool reflected, Span span) {
  if (self.is(Kind::Instance)) {
    const std::string name =
        fmt::format("__{}{}__", reflected ? "r" : "", kMethodNames[static_cast<size_t>(op)]);
    if (const Value method = special_method(m, self, name); !method.is(Kind::Absent))
      return call_with(m, method, {other}, span);
  }
  auto* object = self.host<HostObject>();
  return object != nullptr ? object->binary(m, op, self, other, reflected, span).value_or(Value()) : Value();
}

// Whether no builtin meaning of the operator takes these two. `>>` and `<<` are the host's to judge.
bool is_mismatch(Operator op, const Value& left, const Value& right) {
  const auto is_data = [](const Value& value) { return is_plain_data(value) || value.is(Kind::Time); };
  const auto is_number = [](const Value& value) { return value.as_number().has_value(); };
  if (!is_data(left) || !is_data(right) || (is_number(left) && is_number(right))) return false;
  switch (op) {
    case Operator::Add: return left.kind() != right.kind() || left.is(Kind::Dict) || left.is(Kind::Set);
    case Operator::Subtract: return left.kind() != right.kind() || left.is(Kind::Str) || left.is(Kind::List);
    case Operator::Divide: return !left.is(Kind::Time);
    default: return false;
  }
}

Value single_binary(Machine& m, Operator op, const Value& left, const Value& right, Span span) {
  if (!m.step(span)) return {};
  if (is_mismatch(op, left, right)) {
    const char sign = op == Operator::Add ? '+' : op == Operator::Subtract ? '-' : '/';
    report_operation(
        m, {left, right},
        fmt::format("`{}` cannot join {} and {}", sign, describe_type(left), describe_type(right)),
        "convert one of them to the other's type", span);
  }
  Value result = overloaded(m, op, left, right, false, span);
  if (result.is(Kind::Absent)) result = overloaded(m, op, right, left, true, span);
  if (result.is(Kind::Absent)) result = builtin_operation(m, op, plain(left), plain(right), span);
  if (result.is(Kind::Absent)) result = m.host.binary(m, op, left, right, span).value_or(Value());
  if (!result.is(Kind::Absent)) return result;

  if (!left.native().is_unknown() && !right.native().is_unknown())
    return m.unknown("the result of an operator", span);
  m.escape(left, span);
  m.escape(right, span);
  return m.derived(left.native().is_unknown() ? left.native() : right.native(), span);
}

}  // namespace

Value unary(Machine& m, Operator op, const Value& operand, Span span) {
  return m.split(operand, [&](const Value& one) {
    if (op == Operator::Invert && one.as_int()) return Value::integer(~*one.as_int(), span);
    if (op == Operator::Invert || (!one.as_number() && !one.is(Kind::Time))) return m.derived(one, span);
    return binary(m, Operator::Multiply, one, Value::integer(op == Operator::Subtract ? -1 : 1), span);
  });
}

Value binary(Machine& m, Operator op, const Value& left, const Value& right, Span span) {
  return m.split(left, [&](const Value& a) {
    return m.split(right, [&](const Value& b) { return single_binary(m, op, a, b, span); });
  });
}

Value binary_in_place(Machine& m, Operator op, const Value& left, const Value& right, Span span) {
  return m.split(left, [&](const Value& target) {
    if (target.is(Kind::Instance)) {
      const Value method =
          special_method(m, target, fmt::format("__i{}__", kMethodNames[static_cast<size_t>(op)]));
      if (!method.is(Kind::Absent)) return call_with(m, method, {right}, span);
    }
    if ((target.is(Kind::List) && op == Operator::Add) || (target.is(Kind::Set) && op == Operator::BitOr)) {
      extend(m, target, consume(m, right, span));
      return target;
    }
    if (target.is(Kind::Dict) && op == Operator::BitOr) {
      update(m, *target.as<Dict>(), right, span);
      return target;
    }
    const Value result = binary(m, op, target, right, span);
    if ((!target.is(Kind::List) && !target.is(Kind::Set)) || !result.is(target.kind()) ||
        result.same_as(right))
      return result;
    replace_items(m, *target.as<Sequence>(), {});
    extend(m, target, m.items(result, span));
    return target;
  });
}

}  // namespace pipelint::python::eval
