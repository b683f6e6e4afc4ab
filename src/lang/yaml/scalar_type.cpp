#include "lang/yaml/scalar_type.h"

#include <re2/re2.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <limits>

#include "base/text.h"

namespace pipelint::yaml {
namespace {

bool matches(std::string_view text, const RE2& pattern) {
  return RE2::FullMatch({text.data(), text.size()}, pattern);
}

bool is_true(std::string_view text) {
  return is_one_of(text, {"true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON"});
}

bool is_false(std::string_view text) {
  return is_one_of(text, {"false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF"});
}

Kind numeric_kind(std::string_view text) {
  static const RE2 integer(R"([-+]?(0b[01_]+|0[0-7_]*|0x[0-9a-fA-F_]+|[1-9][\d_]*(:[0-5]?\d)*))");
  static const RE2 real(R"(([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?)"
                        R"(|[-+]?\d[\d_]*(:[0-5]?\d)+\.[\d_]*|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))");
  static const RE2 timestamp(R"(\d{4}-\d\d-\d\d|\d{4}-\d\d?-\d\d?([Tt]|[ \t]+)\d\d?:\d\d:\d\d(\.\d*)?)"
                             R"(([ \t]*(Z|[-+]\d\d?(:\d\d)?))?)");
  if (matches(text, integer)) return Kind::Integer;
  if (matches(text, real)) return Kind::Float;
  return matches(text, timestamp) ? Kind::Timestamp : Kind::String;
}

struct Number {
  int sign = 1;
  std::string digits;  // without sign or underscores
};

Number split_number(std::string_view text) {
  const int sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return {sign, replace_all(text, "_", "")};
}

std::optional<int64_t> read_integer(std::string_view digits, int base) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return value;
}

std::optional<int64_t> read_magnitude(std::string_view digits) {
  if (digits.starts_with("0b")) return read_integer(digits.substr(2), 2);
  if (digits.starts_with("0x")) return read_integer(digits.substr(2), 16);
  if (digits.starts_with('0')) return read_integer(digits, 8);
  int64_t total = 0;
  for (const std::string_view part : split(digits, ':')) {
    const auto value = read_integer(part, 10);
    if (!value || total > (std::numeric_limits<int64_t>::max() - *value) / 60) return std::nullopt;
    total = total * 60 + *value;
  }
  return total;
}

}  // namespace

Kind plain_kind(std::string_view text) {
  if (text.empty()) return Kind::Null;
  if (is_digit(text[0]) || text[0] == '-' || text[0] == '+' || text[0] == '.') return numeric_kind(text);
  if (text.size() > 5) return Kind::String;
  if (is_one_of(text, {"~", "null", "Null", "NULL"})) return Kind::Null;
  return is_true(text) || is_false(text) ? Kind::Boolean : Kind::String;
}

bool is_real_date(std::string_view timestamp) {
  const auto parts = split(timestamp.substr(0, timestamp.find_first_of("Tt \t")), '-');
  const int64_t year = read_integer(parts[0], 10).value_or(0);
  const int64_t month = read_integer(parts[1], 10).value_or(0);
  const int64_t day = read_integer(parts[2], 10).value_or(0);
  const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  const std::array<int, 12> lengths{31, leap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  return year >= 1 && month >= 1 && month <= 12 && day >= 1 && day <= lengths[static_cast<size_t>(month - 1)];
}

bool is_json_number(std::string_view text) {
  static const RE2 number(R"(-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?)");
  return matches(text, number);
}

std::optional<bool> Node::as_bool() const {
  if (kind != Kind::Boolean) return std::nullopt;
  return is_true(text);
}

std::optional<int64_t> Node::as_integer() const {
  if (kind != Kind::Integer) return std::nullopt;
  const Number number = split_number(text);
  const auto magnitude = read_magnitude(number.digits);
  if (!magnitude) return std::nullopt;
  return number.sign * *magnitude;
}

std::optional<double> Node::as_float() const {
  if (const auto integer = as_integer()) return static_cast<double>(*integer);
  if (kind != Kind::Float && kind != Kind::Integer) return std::nullopt;
  const Number number = split_number(to_lower(text));
  if (number.digits == ".nan") return std::numeric_limits<double>::quiet_NaN();
  if (number.digits == ".inf") return number.sign * std::numeric_limits<double>::infinity();
  double total = 0;
  for (const std::string_view part : split(number.digits, ':')) {
    total = total * 60 + std::strtod(std::string(part).c_str(), nullptr);
  }
  return number.sign * total;
}

}  // namespace pipelint::yaml
