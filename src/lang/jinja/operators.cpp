#include <algorithm>
#include <cmath>

#include "base/limits.h"
#include "base/text.h"
#include "lang/jinja/library.h"

namespace pipelint::jinja {
namespace {

using Verdict = std::optional<bool>;

Verdict negated(Verdict verdict) { return verdict ? Verdict(!*verdict) : std::nullopt; }

// Strings that are partly known differ if their known beginnings do.
Verdict strings_equal(const Text& left, const Text& right) {
  if (!left.partial && !right.partial) return left.bytes == right.bytes;
  const auto [a, b] =
      std::mismatch(left.bytes.begin(), left.bytes.end(), right.bytes.begin(), right.bytes.end());
  const bool known = std::none_of(left.bytes.begin(), a, is_reserved) &&
                     (a == left.bytes.end() || !is_reserved(*a)) &&
                     (b == right.bytes.end() || !is_reserved(*b));
  const bool one_is_empty = (left.bytes.empty() && Value::of(&right).truth() == true) ||
                            (right.bytes.empty() && Value::of(&left).truth() == true);
  return known || one_is_empty ? Verdict(false) : std::nullopt;
}

Verdict has_member(Heap& heap, Value whole, Value member) {
  if (whole.is(Kind::Undefined)) return false;
  if (whole.is(Kind::String)) {
    if (!member.is_known_string()) return std::nullopt;
    heap.spend_searching(whole, member);
    return whole.text->partial ? std::nullopt : Verdict(contains(whole.bytes(), member.bytes()));
  }
  if (whole.is(Kind::Dict) && !member.is_vague()) {
    const Entry* entry = heap.find(whole.contents(), member, hash_key(member));
    if (entry != nullptr && !entry->value.is_gap) return true;
    return heap.lookup(whole, member).is(Kind::Undefined) ? Verdict(false) : std::nullopt;
  }
  if (!whole.is(Kind::List)) return std::nullopt;
  Verdict verdict = false;
  for (const Value& item : whole.contents().items) {
    const Verdict same = equals(heap, item, member);
    if (same == true) return true;
    if (!same) verdict.reset();
  }
  return verdict;
}

Verdict containers_equal(Heap& heap, Value left, Value right) {
  if (left.container == right.container) return true;
  if (left.container->flavor != right.container->flavor) return false;
  const Contents& a = left.contents();
  const Contents& b = right.contents();
  if (a.has_gaps || b.has_gaps) return std::nullopt;
  if (a.items.size() != b.items.size() || a.entries.size() != b.entries.size()) return false;
  Verdict verdict = true;
  for (size_t i = 0; i < a.items.size() + a.entries.size(); ++i) {
    Verdict same;
    if (left.is(Kind::Dict)) {
      same = equals(heap, a.entries[i].value, heap.lookup(right, a.entries[i].key));
    } else {
      same = left.container->flavor == Flavor::Set ? has_member(heap, right, a.items[i])
                                                   : equals(heap, a.items[i], b.items[i]);
    }
    if (same == false) return false;
    if (!same) verdict.reset();
  }
  return verdict;
}

Verdict verdict_of(Heap& heap, Operator op, Value left, Value right) {
  switch (op) {
    case Operator::Equal: return equals(heap, left, right);
    case Operator::NotEqual: return negated(equals(heap, left, right));
    case Operator::Less: return is_less(heap, left, right);
    case Operator::GreaterOrEqual: return negated(is_less(heap, left, right));
    case Operator::Greater: return is_less(heap, right, left);
    case Operator::LessOrEqual: return negated(is_less(heap, right, left));
    case Operator::In: return has_member(heap, right, left);
    default: return negated(has_member(heap, right, left));
  }
}

std::optional<int64_t> integer_power(int64_t base, int64_t exponent) {
  if (base >= -1 && base <= 1 && exponent > 2) exponent = 2 - exponent % 2;
  int64_t result = 1;
  for (; exponent > 0; --exponent) {
    if (__builtin_mul_overflow(result, base, &result)) return std::nullopt;
  }
  return result;
}

std::optional<int64_t> calculate_integers(Operator op, int64_t a, int64_t b) {
  int64_t result = 0;
  if (op == Operator::Power) return integer_power(a, b);
  if (op == Operator::FloorDivide || op == Operator::Modulo) {
    if (b == 0 || a == INT64_MIN) return std::nullopt;
    const bool rounds_down = a % b != 0 && (a < 0) != (b < 0);
    if (op == Operator::Modulo) return rounds_down ? a % b + b : a % b;
    return rounds_down ? a / b - 1 : a / b;
  }
  const bool overflows = (op == Operator::Add && __builtin_add_overflow(a, b, &result)) ||
                         (op == Operator::Subtract && __builtin_sub_overflow(a, b, &result)) ||
                         (op == Operator::Multiply && __builtin_mul_overflow(a, b, &result));
  return overflows ? std::nullopt : std::optional(result);
}

double calculate_reals(Operator op, double a, double b) {
  switch (op) {
    case Operator::Add: return a + b;
    case Operator::Subtract: return a - b;
    case Operator::Multiply: return a * b;
    case Operator::Power: return std::pow(a, b);
    default: break;
  }
  if (b == 0) return NAN;
  if (op == Operator::Divide) return a / b;
  return op == Operator::FloorDivide ? std::floor(a / b) : a - b * std::floor(a / b);
}

Value calculate_numbers(Heap& heap, Operator op, Value left, Value right) {
  if (left.is_integer() && right.is_integer() && op != Operator::Divide &&
      (op != Operator::Power || right.integer >= 0)) {
    const std::optional<int64_t> result = calculate_integers(op, left.integer, right.integer);
    return result ? Value::of(*result) : heap.unknown("the number is too large or undefined");
  }
  const double result = calculate_reals(op, left.number(), right.number());
  return std::isfinite(result) ? Value::of(result) : heap.unknown("the number is too large or undefined");
}

Value repeat(Heap& heap, Value value, int64_t times) {
  const bool is_list = value.is(Kind::List);
  const size_t size = is_list ? value.contents().items.size() : value.bytes().size();
  const size_t count = size == 0 || times < 0 ? 0 : static_cast<size_t>(times);
  if (count > 0 && count > (is_list ? limits::kListItems : limits::kStringBytes) / size) {
    return heap.too_large(is_list ? "a list grows past its limit" : "a string grows past its limit");
  }
  std::string bytes;
  std::vector<Value> items;
  for (size_t i = 0; i < count; ++i) {
    if (is_list) {
      items.insert(items.end(), value.contents().items.begin(), value.contents().items.end());
    } else {
      bytes += value.bytes();
    }
  }
  return is_list ? heap.list(std::move(items), value.container->flavor) : heap.string(bytes);
}

// What is added to a string or a list must be one too, so the known side is kept.
std::optional<Value> add_sequences(Heap& heap, Value left, Value right) {
  const Kind kind = left.is(Kind::Unknown) ? right.kind : left.kind;
  if (!right.is(kind) && !right.is(Kind::Unknown)) return std::nullopt;
  if (kind == Kind::String) {
    TextBuilder sum;
    sum.append(to_text(heap, left));
    sum.append(to_text(heap, right));
    return heap.string(sum);
  }
  if (kind != Kind::List) return std::nullopt;
  std::vector<Value> items = items_of(heap, left);
  const std::vector<Value> more = items_of(heap, right);
  items.insert(items.end(), more.begin(), more.end());
  return heap.list(std::move(items), (left.is(Kind::List) ? left : right).container->flavor);
}

}  // namespace

std::optional<bool> equals(Heap& heap, Value left, Value right) {
  const Heap::Level level(heap);
  if (left.is(Kind::Unknown) || right.is(Kind::Unknown)) return std::nullopt;
  if (left.is_integer() && right.is_integer()) return left.integer == right.integer;
  if (left.is_number() && right.is_number()) return left.number() == right.number();
  if (left.is(Kind::Object) || right.is(Kind::Object)) {
    if (left.is_missing() || right.is_missing()) return false;
    return left.kind == right.kind && left.object->stands_for(*right.object) ? Verdict(true) : std::nullopt;
  }
  if (left.kind != right.kind) return false;
  if (left.is(Kind::String)) {
    heap.spend_reading(left.bytes().size() < right.bytes().size() ? left : right);
    return strings_equal(*left.text, *right.text);
  }
  return left.is_container() ? containers_equal(heap, left, right) : true;
}

std::optional<bool> is_less(Heap& heap, Value left, Value right) {
  const Heap::Level level(heap);
  if (left.is_integer() && right.is_integer()) return left.integer < right.integer;
  if (left.is_number() && right.is_number()) return left.number() < right.number();
  if (left.is_known_string() && right.is_known_string()) {
    heap.spend_reading(left.bytes().size() < right.bytes().size() ? left : right);
    return left.bytes() < right.bytes();
  }
  if (!left.is(Kind::List) || !right.is(Kind::List)) return std::nullopt;
  const Contents& a = left.contents();
  const Contents& b = right.contents();
  if (a.has_gaps || b.has_gaps) return std::nullopt;
  for (size_t i = 0; i < a.items.size() && i < b.items.size(); ++i) {
    if (equals(heap, a.items[i], b.items[i]) != true) return is_less(heap, a.items[i], b.items[i]);
  }
  return a.items.size() < b.items.size();
}

Value compare(Heap& heap, Operator op, Value left, Value right) {
  const Verdict verdict = verdict_of(heap, op, left, right);
  return verdict ? Value::of(*verdict) : heap.unknown_from(left.is_vague() ? left : right);
}

Value calculate(Heap& heap, Operator op, Value left, Value right) {
  if (left.is_number() && right.is_number()) return calculate_numbers(heap, op, left, right);
  if (op == Operator::Modulo && left.is(Kind::String)) return format_percent(heap, left, right);
  if (op == Operator::Multiply) {
    if (left.is_integer()) std::swap(left, right);
    if (right.is_integer() && (left.is(Kind::String) || left.is(Kind::List)))
      return repeat(heap, left, right.integer);
  }
  if (op == Operator::Add) {
    if (const std::optional<Value> sum = add_sequences(heap, left, right)) return *sum;
  }
  if (op == Operator::Subtract && left.is(Kind::List) && left.container->flavor == Flavor::Set) {
    if (const auto rest = container_method(heap, left, "difference")->object->call({nullptr, {right}}))
      return *rest;
  }
  return heap.unknown_from(left.is_vague() ? left : right);
}

}  // namespace pipelint::jinja
