#include <algorithm>
#include <unordered_map>

#include "base/limits.h"
#include "base/text.h"
#include "base/utf8.h"
#include "lang/jinja/library.h"

namespace pipelint::jinja {
namespace {

constexpr size_t kLongestMarker = 16;
constexpr std::string_view kSpaces = " \t\n\r\v\f";

using Result = std::optional<Value>;

struct Use {
  Heap& heap;
  Value owner;
  std::string_view name;
  const Call& call;

  std::string_view bytes() const { return owner.bytes(); }
  Value part(size_t begin, size_t end) const { return heap.string(*owner.text, begin, end); }

  // A known string argument.
  std::optional<std::string_view> text(size_t index, std::string_view keyword = {}) const {
    const Value value = call.get(index, keyword);
    return value.is_known_string() ? std::optional(value.bytes()) : std::nullopt;
  }

  // How many times to act: without end when the argument is absent or negative.
  std::optional<size_t> limit(size_t index, std::string_view keyword) const {
    const Value value = call.get(index, keyword);
    if (value.is_missing()) return SIZE_MAX;
    return value.is_integer() ? std::optional(static_cast<size_t>(value.integer)) : std::nullopt;
  }
};

bool is_ascii(std::string_view bytes) {
  return std::all_of(bytes.begin(), bytes.end(), [](char c) { return static_cast<unsigned char>(c) < 0x80; });
}

// A hole stays a hole in any case, so this works on text that is partly known.
Result change_case(const Use& use) {
  if (!is_ascii(use.bytes())) return std::nullopt;
  if (use.name == "upper") return use.heap.string(to_upper(use.bytes()));
  std::string bytes = to_lower(use.bytes());
  if (use.name == "lower" || use.name == "casefold") return use.heap.string(bytes);
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (at == 0 || (use.name == "title" && !is_letter(bytes[at - 1]))) bytes[at] = to_upper(bytes[at]);
  }
  return use.heap.string(bytes);
}

Result strip(const Use& use) {
  const auto set = use.call.get(0, "chars").is_missing() ? kSpaces : use.text(0, "chars");
  if (!set || !is_ascii(*set)) return std::nullopt;
  const size_t begin = use.name == "rstrip" ? 0 : use.bytes().find_first_not_of(*set);
  const size_t end = use.name == "lstrip" ? use.bytes().size() : use.bytes().find_last_not_of(*set) + 1;
  return use.part(begin, end);
}

bool is_in_marker(std::string_view bytes, size_t at) {
  const std::string_view before =
      bytes.substr(at - std::min(at, kLongestMarker), std::min(at, kLongestMarker));
  const size_t open = before.rfind(kMarkerOpen);
  return open != std::string_view::npos && before.find(kMarkerClose, open) == std::string_view::npos;
}

Result replace(const Use& use) {
  const auto old = use.text(0, "old");
  std::optional<size_t> left = use.limit(2, "count");
  const std::string_view bytes = use.bytes();
  const bool is_one_marker = bytes.starts_with(kMarkerOpen) && bytes.find(kMarkerClose) == bytes.size() - 1;
  if (!old || old->empty() || !left || is_one_marker) return std::nullopt;
  const Text replacement = to_text(use.heap, use.call.get(1, "new"));
  TextBuilder out;
  size_t done = 0;
  for (size_t at = bytes.find(*old); at != std::string_view::npos && *left > 0;
       at = bytes.find(*old, std::max(done, at + 1))) {
    use.heap.spend();
    if (is_in_marker(bytes, at)) continue;
    out.append(*use.owner.text, done, at);
    out.append(replacement);
    done = at + old->size();
    --*left;
    if (out.size() > limits::kStringBytes) break;
  }
  out.append(*use.owner.text, done, bytes.size());
  return use.heap.string(out);
}

Result split_at_spaces(const Use& use, size_t left) {
  const std::string_view bytes = use.bytes();
  std::vector<Value> parts;
  for (size_t at = bytes.find_first_not_of(kSpaces); at != std::string_view::npos; --left) {
    const size_t end = left == 0 ? bytes.size() : std::min(bytes.find_first_of(kSpaces, at), bytes.size());
    parts.push_back(use.part(at, end));
    at = bytes.find_first_not_of(kSpaces, end);
  }
  return use.heap.list(std::move(parts));
}

Result split(const Use& use) {
  const std::optional<size_t> limit = use.limit(1, "maxsplit");
  if (!limit) return std::nullopt;
  const bool backwards = use.name == "rsplit" && *limit != SIZE_MAX;
  if (use.call.get(0, "sep").is_missing()) return backwards ? std::nullopt : split_at_spaces(use, *limit);
  const auto separator = use.text(0, "sep");
  if (!separator || separator->empty()) return std::nullopt;
  std::vector<Value> parts;
  size_t begin = 0;
  size_t end = use.bytes().size();
  while (parts.size() < *limit) {
    const size_t at =
        backwards ? use.bytes().substr(0, end).rfind(*separator) : use.bytes().find(*separator, begin);
    if (at == std::string_view::npos) break;
    parts.push_back(backwards ? use.part(at + separator->size(), end) : use.part(begin, at));
    if (backwards) {
      end = at;
    } else {
      begin = at + separator->size();
    }
  }
  parts.push_back(use.part(begin, end));
  if (backwards) std::reverse(parts.begin(), parts.end());
  return use.heap.list(std::move(parts));
}

Result split_lines(const Use& use) {
  if (!use.call.positional.empty() || !use.call.keywords.empty()) return std::nullopt;
  std::vector<Value> lines;
  for (size_t at = 0; at < use.bytes().size();) {
    const size_t end = std::min(use.bytes().find('\n', at), use.bytes().size());
    lines.push_back(use.part(at, end));
    at = end + 1;
  }
  return use.heap.list(std::move(lines));
}

Result partition(const Use& use) {
  const auto separator = use.text(0);
  if (!separator) return std::nullopt;
  const size_t size = use.bytes().size();
  const bool backwards = use.name == "rpartition";
  const size_t found = backwards ? use.bytes().rfind(*separator) : use.bytes().find(*separator);
  const size_t begin = found != std::string_view::npos ? found : (backwards ? 0 : size);
  const size_t end = found != std::string_view::npos ? found + separator->size() : begin;
  return use.heap.list({use.part(0, begin), use.part(begin, end), use.part(end, size)}, Flavor::Tuple);
}

Result has_affix(const Use& use) {
  if (use.call.positional.size() != 1) return std::nullopt;
  const Value wanted = use.call.get(0);
  for (const Value& affix : wanted.is(Kind::List) ? wanted.contents().items : std::vector{wanted}) {
    if (!affix.is_known_string()) return std::nullopt;
    use.heap.spend();
    use.heap.spend_reading(affix);
    if (use.name == "startswith" ? use.bytes().starts_with(affix.bytes())
                                 : use.bytes().ends_with(affix.bytes())) {
      return Value::of(true);
    }
  }
  return Value::of(false);
}

Result remove_affix(const Use& use) {
  const auto affix = use.text(0);
  if (!affix) return std::nullopt;
  const size_t size = use.bytes().size();
  if (use.name == "removeprefix") return use.part(use.bytes().starts_with(*affix) ? affix->size() : 0, size);
  return use.part(0, use.bytes().ends_with(*affix) ? size - affix->size() : size);
}

Result find(const Use& use) {
  const auto wanted = use.text(0);
  if (!wanted || use.call.positional.size() != 1) return std::nullopt;
  const size_t at = use.name.starts_with('r') ? use.bytes().rfind(*wanted) : use.bytes().find(*wanted);
  if (at != std::string_view::npos) return Value::of(count_code_points(use.bytes().substr(0, at)));
  return use.name.ends_with("find") ? Result(Value::of(int64_t{-1})) : std::nullopt;
}

Result count(const Use& use) {
  const auto wanted = use.text(0);
  if (!wanted || wanted->empty() || use.call.positional.size() != 1) return std::nullopt;
  return Value::of((use.bytes().size() - replace_all(use.bytes(), *wanted, "").size()) / wanted->size());
}

Result classify(const Use& use) {
  const std::string_view bytes = use.bytes();
  if (!is_ascii(bytes)) return std::nullopt;
  if (use.name == "islower") return Value::of(to_lower(bytes) == bytes && to_upper(bytes) != bytes);
  if (use.name == "isupper") return Value::of(to_upper(bytes) == bytes && to_lower(bytes) != bytes);
  const auto belongs = [&](char c) {
    if (use.name == "isspace") return is_space(c);
    return is_letter(c) ? use.name.starts_with("isal") : is_digit(c) && use.name != "isalpha";
  };
  return Value::of(!bytes.empty() && std::all_of(bytes.begin(), bytes.end(), belongs));
}

Result pad(const Use& use) {
  const Value width = use.call.get(0, "width");
  const auto fill = use.call.get(1).is_missing() ? (use.name == "zfill" ? "0" : " ") : use.text(1);
  if (!width.is_integer() || !fill || fill->size() != 1) return std::nullopt;
  const auto total = static_cast<size_t>(std::clamp<int64_t>(width.integer, 0, limits::kStringBytes + 1));
  const size_t missing = total - std::min(total, count_code_points(use.bytes()));
  size_t before = use.name == "ljust" ? 0 : missing;
  if (use.name == "center") before = missing / 2 + (missing & total & 1);
  std::string bytes(use.bytes());
  bytes.insert(use.name == "zfill" && bytes.starts_with('-') ? 1 : 0, before, fill->front());
  return use.heap.string(bytes.append(missing - before, fill->front()));
}

Result join(const Use& use) { return join_items(use.heap, use.owner, items_of(use.heap, use.call.get(0))); }
Result format(const Use& use) { return format_braces(use.heap, use.owner, use.call); }
Result not_modelled(const Use& /*use*/) { return std::nullopt; }

struct StringMethod {
  Result (*apply)(const Use&);
  bool takes_partial = false;
};

const std::unordered_map<std::string_view, StringMethod>& methods() {
  static const std::unordered_map<std::string_view, StringMethod> table{
      {"lower", {change_case, true}},
      {"upper", {change_case, true}},
      {"casefold", {change_case, true}},
      {"title", {change_case}},
      {"capitalize", {change_case}},
      {"strip", {strip, true}},
      {"lstrip", {strip, true}},
      {"rstrip", {strip, true}},
      {"replace", {replace, true}},
      {"join", {join, true}},
      {"format", {format, true}},
      {"split", {split}},
      {"rsplit", {split}},
      {"splitlines", {split_lines}},
      {"partition", {partition}},
      {"rpartition", {partition}},
      {"startswith", {has_affix}},
      {"endswith", {has_affix}},
      {"removeprefix", {remove_affix}},
      {"removesuffix", {remove_affix}},
      {"find", {find}},
      {"rfind", {find}},
      {"index", {find}},
      {"rindex", {find}},
      {"count", {count}},
      {"isdigit", {classify}},
      {"isnumeric", {classify}},
      {"isdecimal", {classify}},
      {"isalpha", {classify}},
      {"isalnum", {classify}},
      {"isspace", {classify}},
      {"islower", {classify}},
      {"isupper", {classify}},
      {"zfill", {pad}},
      {"ljust", {pad}},
      {"rjust", {pad}},
      {"center", {pad}},
      {"encode", {not_modelled}},
      {"translate", {not_modelled}},
  };
  return table;
}

}  // namespace

Value call_string_method(Heap& heap, Value owner, std::string_view name, const Call& call) {
  if (!owner.is(Kind::String)) return heap.unknown_from(owner);
  const StringMethod& method = methods().at(name);
  heap.spend_searching(
      owner, call.positional.empty() && !call.keywords.empty() ? call.keywords[0].value : call.get(0));
  if (owner.text->partial && !method.takes_partial) return heap.unknown_from(owner);
  if (const Result result = method.apply({heap, owner, name, call})) return *result;
  return heap.unknown_from(call.get(0).is_vague() ? call.get(0) : owner);
}

std::optional<Value> string_method(Heap& heap, Value owner, std::string_view name) {
  const auto found = methods().find(name);
  if (found == methods().end()) return std::nullopt;
  return heap.function([&heap, owner, method = found->first](const Call& call) {
    return call_string_method(heap, owner, method, call);
  });
}

Value join_items(Heap& heap, Value separator, const std::vector<Value>& items) {
  const Text between = to_text(heap, separator);
  TextBuilder out;
  heap.spend(items.size());
  for (size_t i = 0; i < items.size() && out.size() <= limits::kStringBytes; ++i) {
    if (i > 0) out.append(between);
    out.append(to_text(heap, items[i]));
  }
  return heap.string(out);
}

}  // namespace pipelint::jinja
