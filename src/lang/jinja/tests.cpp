#include <map>

#include "base/text.h"
#include "lang/jinja/library.h"

namespace pipelint::jinja {
namespace {

template <Kind... kKinds>
Value is_kind(Heap& heap, Value value, const Call& /*call*/) {
  return value.is(Kind::Unknown) ? heap.unknown_from(value) : Value::of((value.is(kKinds) || ...));
}

// For what an object of the host's may be as well.
template <Kind... kKinds>
Value acts_like(Heap& heap, Value value, const Call& call) {
  return value.is(Kind::Object) ? heap.unknown_from(value) : is_kind<kKinds...>(heap, value, call);
}

Value is_defined(Heap& heap, Value value, const Call& /*call*/) {
  if (value.is(Kind::Unknown) && value.truth() != true) return heap.unknown_from(value);
  return Value::of(!value.is(Kind::Undefined));
}

Value is_none(Heap& heap, Value value, const Call& call) {
  return value.truth() == true ? Value::of(false) : is_kind<Kind::None>(heap, value, call);
}

Value is_same(Heap& heap, Value value, const Call& call) {
  const Value other = call.get(0, "other");
  if (value.is(Kind::Unknown) || other.is(Kind::Unknown)) return compare(heap, Operator::Equal, value, other);
  if (value.kind != other.kind) return Value::of(false);
  return value.is_container() ? Value::of(value.container == other.container)
                              : compare(heap, Operator::Equal, value, other);
}

template <bool kWanted>
Value is_exactly(Heap& heap, Value value, const Call& call) {
  return is_same(heap, value, {call.node, {Value::of(kWanted)}});
}

template <Operator kOperator>
Value compares(Heap& heap, Value value, const Call& call) {
  return compare(heap, kOperator, value, call.get(0, "seq"));
}

Value has_remainder(Heap& heap, Value value, Value divisor, int64_t remainder) {
  return compare(heap, Operator::Equal, calculate(heap, Operator::Modulo, value, divisor),
                 Value::of(remainder));
}

template <int64_t kRemainder>
Value has_parity(Heap& heap, Value value, const Call& /*call*/) {
  return has_remainder(heap, value, Value::of(int64_t{2}), kRemainder);
}

Value is_divisible(Heap& heap, Value value, const Call& call) {
  return has_remainder(heap, value, call.get(0, "num"), 0);
}

template <bool kLower>
Value has_case(Heap& heap, Value value, const Call& /*call*/) {
  return call_string_method(heap, to_string(heap, value), kLower ? "islower" : "isupper", {});
}

template <bool (*kExists)(std::string_view)>
Value names_one(Heap& heap, Value value, const Call& /*call*/) {
  return value.is_known_string() && kExists(value.bytes()) ? Value::of(true) : heap.unknown_from(value);
}

Value unknown_verdict(Heap& heap, Value value, const Call& /*call*/) { return heap.unknown_from(value); }

const std::map<std::string_view, Filter>& tests() {
  static const std::map<std::string_view, Filter> table{
      {"defined", is_defined},
      {"undefined", is_kind<Kind::Undefined>},
      {"none", is_none},
      {"boolean", is_kind<Kind::Bool>},
      {"integer", is_kind<Kind::Int>},
      {"float", is_kind<Kind::Float>},
      {"number", is_kind<Kind::Bool, Kind::Int, Kind::Float>},
      {"string", is_kind<Kind::String>},
      {"mapping", acts_like<Kind::Dict>},
      {"sequence", acts_like<Kind::String, Kind::List, Kind::Dict, Kind::Undefined>},
      {"iterable", acts_like<Kind::String, Kind::List, Kind::Dict, Kind::Undefined>},
      {"callable", acts_like<Kind::Undefined>},
      {"true", is_exactly<true>},
      {"false", is_exactly<false>},
      {"sameas", is_same},
      {"odd", has_parity<1>},
      {"even", has_parity<0>},
      {"divisibleby", is_divisible},
      {"lower", has_case<true>},
      {"upper", has_case<false>},
      {"filter", names_one<has_filter>},
      {"test", names_one<has_test>},
      {"escaped", unknown_verdict},
      {"in", compares<Operator::In>},
      {"==", compares<Operator::Equal>},
      {"eq", compares<Operator::Equal>},
      {"equalto", compares<Operator::Equal>},
      {"!=", compares<Operator::NotEqual>},
      {"ne", compares<Operator::NotEqual>},
      {">", compares<Operator::Greater>},
      {"gt", compares<Operator::Greater>},
      {"greaterthan", compares<Operator::Greater>},
      {">=", compares<Operator::GreaterOrEqual>},
      {"ge", compares<Operator::GreaterOrEqual>},
      {"<", compares<Operator::Less>},
      {"lt", compares<Operator::Less>},
      {"lessthan", compares<Operator::Less>},
      {"<=", compares<Operator::LessOrEqual>},
      {"le", compares<Operator::LessOrEqual>},
  };
  return table;
}

}  // namespace

Value apply_test(Heap& heap, std::string_view name, Value value, const Call& call) {
  const auto found = tests().find(name);
  return found != tests().end() && call.complete ? found->second(heap, value, call)
                                                 : heap.unknown_from(value);
}

bool has_test(std::string_view name) { return tests().contains(name); }

std::vector<std::string> test_names() {
  std::vector<std::string> names;
  for (const auto& [name, test] : tests()) {
    if (is_letter(name[0])) names.emplace_back(name);
  }
  return names;
}

}  // namespace pipelint::jinja
