#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <map>

#include "base/text.h"
#include "lang/jinja/library.h"

namespace pipelint::jinja {
namespace {

constexpr double kLargestInteger = 9e18;

Value argument_or(const Call& call, size_t index, std::string_view name, Value fallback) {
  const Value value = call.get(index, name);
  return value.is(Kind::Undefined) ? fallback : value;
}

Value as_method(Heap& heap, Value value, std::string_view method, const Call& call) {
  return call_string_method(heap, to_string(heap, value), method, call);
}

Value lower(Heap& heap, Value value, const Call& call) { return as_method(heap, value, "lower", call); }
Value upper(Heap& heap, Value value, const Call& call) { return as_method(heap, value, "upper", call); }
Value capitalize(Heap& heap, Value value, const Call& call) {
  return as_method(heap, value, "capitalize", call);
}
Value strip(Heap& heap, Value value, const Call& call) { return as_method(heap, value, "strip", call); }
Value string(Heap& heap, Value value, const Call& /*call*/) { return to_string(heap, value); }
Value length(Heap& heap, Value value, const Call& /*call*/) { return length_of(heap, value); }
Value attribute(Heap& heap, Value value, const Call& call) {
  return get_attribute(heap, value, call.get(0, "name"));
}
Value not_modelled(Heap& heap, Value value, const Call& /*call*/) { return heap.unknown_from(value); }

Value replace(Heap& heap, Value value, const Call& call) {
  return as_method(
      heap, value, "replace",
      {call.node, {to_string(heap, call.get(0, "old")), call.get(1, "new"), call.get(2, "count")}});
}

Value center(Heap& heap, Value value, const Call& call) {
  return as_method(heap, value, "center",
                   {call.node, {argument_or(call, 0, "width", Value::of(int64_t{80}))}});
}

Value title(Heap& heap, Value value, const Call& /*call*/) {
  const Value lowered = lower(heap, value, {});
  if (!lowered.is_known_string()) return heap.unknown_from(lowered);
  std::string bytes(lowered.bytes());
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (at == 0 || is_space(bytes[at - 1]) || contains("-({[<", bytes.substr(at - 1, 1)))
      bytes[at] = to_upper(bytes[at]);
  }
  return heap.string(bytes);
}

Value fall_back(Heap& heap, Value value, const Call& call) {
  const Value fallback = argument_or(call, 0, "default_value", heap.string(""));
  if (value.is(Kind::Undefined)) return fallback;
  const std::optional<bool> for_falsy = call.get(1, "boolean").truth();
  if (for_falsy == false || value.truth() == true) return value;
  return for_falsy && value.truth() ? fallback : heap.unknown_from(value);
}

std::optional<double> real_of(Value value) {
  if (value.is_number()) return value.number();
  if (!value.is(Kind::String)) return std::nullopt;
  const std::string text = replace_all(trim(value.bytes()), "_", "");
  if (text.empty() || text.find_first_not_of("+-.0123456789eE") != std::string::npos) return std::nullopt;
  char* end = nullptr;
  const double real = std::strtod(text.c_str(), &end);
  return *end == '\0' ? std::optional(real) : std::nullopt;
}

Value to_float(Heap& heap, Value value, const Call& call) {
  if (value.is_vague() || value.is(Kind::Object)) return heap.unknown_from(value);
  const std::optional<double> real = real_of(value);
  return real ? Value::of(*real) : argument_or(call, 0, "default", Value::of(0.0));
}

Value to_int(Heap& heap, Value value, const Call& call) {
  if (value.is_integer()) return Value::of(value.integer);
  if (value.is_vague() || value.is(Kind::Object)) return heap.unknown_from(value);
  if (const Value base = argument_or(call, 1, "base", Value::of(int64_t{10})); value.is(Kind::String)) {
    if (!base.is_integer() || base.integer < 2 || base.integer > 36) return heap.unknown_from(base);
    std::string_view digits = trim(value.bytes());
    if (base.integer == 16 && digits.starts_with("0x")) digits.remove_prefix(2);
    int64_t integer = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), integer,
                                              static_cast<int>(base.integer));
    if (error == std::errc::result_out_of_range) return heap.unknown_from(value);
    if (error == std::errc() && end == digits.data() + digits.size()) return Value::of(integer);
  }
  const std::optional<double> real = real_of(value);
  if (!real) return argument_or(call, 0, "default", Value::of(int64_t{0}));
  return std::abs(*real) < kLargestInteger ? Value::of(static_cast<int64_t>(*real))
                                           : heap.unknown_from(value);
}

Value absolute(Heap& heap, Value value, const Call& /*call*/) {
  if (!value.is_number()) return heap.unknown_from(value);
  return value.number() < 0 ? calculate(heap, Operator::Subtract, Value::of(int64_t{0}), value) : value;
}

Value round(Heap& heap, Value value, const Call& call) {
  const Value precision = argument_or(call, 0, "precision", Value::of(int64_t{0}));
  const Value method = argument_or(call, 1, "method", heap.string("common"));
  if (!value.is_number() || !precision.is_integer() || precision.integer < 0 || precision.integer > 15 ||
      !method.is_known_string()) {
    return heap.unknown_from(value);
  }
  const double scale = std::pow(10.0, precision.number());
  if (method.bytes() == "ceil") return Value::of(std::ceil(value.number() * scale) / scale);
  if (method.bytes() == "floor") return Value::of(std::floor(value.number() * scale) / scale);
  if (value.is_integer()) return value;
  return to_float(
      heap, format_percent(heap, heap.string("%." + std::to_string(precision.integer) + "f"), value), {});
}

Value format(Heap& heap, Value value, const Call& call) {
  const Value pattern = to_string(heap, value);
  if (!pattern.is(Kind::String)) return pattern;
  if (call.keywords.empty()) return format_percent(heap, pattern, heap.list(call.positional, Flavor::Tuple));
  const Value named = heap.dict();
  update_dict(heap, named, call);
  return format_percent(heap, pattern, named);
}

Value indent(Heap& heap, Value value, const Call& call) {
  Value margin = argument_or(call, 0, "width", Value::of(int64_t{4}));
  if (margin.is_integer()) margin = calculate(heap, Operator::Multiply, heap.string(" "), margin);
  const Text text = to_text(heap, value);
  if (!margin.is_known_string()) return heap.unknown_from(margin);
  const bool blanks = call.get(2, "blank").truth() == true;
  TextBuilder out;
  if (call.get(1, "first").truth() == true) out.append(margin.bytes());
  for (size_t at = 0; at <= text.bytes.size();) {
    heap.spend(1 + margin.bytes().size() / 16);
    const size_t end = std::min(text.bytes.find('\n', at), text.bytes.size());
    if (at > 0 && (blanks || end > at)) out.append(margin.bytes());
    out.append(text, at, std::min(end + 1, text.bytes.size()));
    at = end + 1;
  }
  return heap.string(out);
}

Value truncate(Heap& heap, Value value, const Call& call) {
  const Value most = argument_or(call, 0, "length", Value::of(int64_t{255}));
  const Value end = argument_or(call, 2, "end", heap.string("..."));
  const Value leeway = call.get(3, "leeway").is_missing() ? Value::of(int64_t{5}) : call.get(3, "leeway");
  const std::optional<bool> cuts =
      is_less(heap, calculate(heap, Operator::Add, most, leeway), length_of(heap, value));
  if (cuts != true) return cuts ? value : heap.unknown_from(value);
  Value kept =
      get_slice(heap, value, {}, calculate(heap, Operator::Subtract, most, length_of(heap, end)), {});
  if (call.get(1, "killwords").truth() != true && kept.is_known_string()) {
    kept = heap.string(kept.bytes().substr(0, kept.bytes().rfind(' ')));
  }
  return calculate(heap, Operator::Add, kept, end);
}

Value word_count(Heap& heap, Value value, const Call& /*call*/) {
  const Value text = lower(heap, value, {});
  if (!text.is_known_string()) return heap.unknown_from(text);
  size_t words = 0;
  for (size_t at = 0; at < text.bytes().size(); ++at) {
    if (is_word_char(text.bytes()[at]) && (at == 0 || !is_word_char(text.bytes()[at - 1]))) ++words;
  }
  return Value::of(words);
}

Value with_escapes(Heap& heap, Value value,
                   std::initializer_list<std::pair<const char*, const char*>> escapes) {
  std::string bytes(to_text(heap, value).bytes);
  for (const auto& [from, to] : escapes) bytes = replace_all(bytes, from, to);
  return heap.string(bytes);
}

Value escape(Heap& heap, Value value, const Call& /*call*/) {
  return with_escapes(heap, value,
                      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"'", "&#39;"}, {"\"", "&#34;"}});
}

Value json(Heap& heap, Value value, const Call& call) {
  if (!call.get(0, "indent").is_missing()) return heap.unknown_from(value);
  return with_escapes(heap, to_json(heap, value, true),
                      {{"<", "\\u003c"}, {">", "\\u003e"}, {"&", "\\u0026"}, {"'", "\\u0027"}});
}

const std::map<std::string_view, Filter>& filters() {
  static const auto table = [] {
    std::map<std::string_view, Filter> all{{"abs", absolute},
                                           {"attr", attribute},
                                           {"capitalize", capitalize},
                                           {"center", center},
                                           {"count", length},
                                           {"d", fall_back},
                                           {"default", fall_back},
                                           {"e", escape},
                                           {"escape", escape},
                                           {"float", to_float},
                                           {"forceescape", escape},
                                           {"format", format},
                                           {"indent", indent},
                                           {"int", to_int},
                                           {"length", length},
                                           {"lower", lower},
                                           {"replace", replace},
                                           {"round", round},
                                           {"safe", string},
                                           {"string", string},
                                           {"title", title},
                                           {"tojson", json},
                                           {"trim", strip},
                                           {"truncate", truncate},
                                           {"upper", upper},
                                           {"wordcount", word_count}};
    for (const char* name :
         {"filesizeformat", "pprint", "random", "striptags", "urlencode", "urlize", "wordwrap", "xmlattr"}) {
      all.emplace(name, not_modelled);
    }
    for (const NamedFilter& filter : sequence_filters()) all.emplace(filter.name, filter.apply);
    return all;
  }();
  return table;
}

}  // namespace

Value apply_filter(Heap& heap, std::string_view name, Value value, const Call& call) {
  const Heap::Level level(heap);
  heap.spend_reading(value);
  const auto found = filters().find(name);
  return found != filters().end() && call.complete ? found->second(heap, value, call)
                                                   : heap.unknown_from(value);
}

bool has_filter(std::string_view name) { return filters().contains(name); }

std::vector<std::string> filter_names() {
  std::vector<std::string> names;
  names.reserve(filters().size());
  for (const auto& [name, filter] : filters()) names.emplace_back(name);
  return names;
}

}  // namespace pipelint::jinja
