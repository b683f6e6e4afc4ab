#include <fmt/core.h>

#include <algorithm>

#include "base/limits.h"
#include "base/utf8.h"
#include "lang/jinja/library.h"

namespace pipelint::jinja {
namespace {

constexpr size_t kItemsPerStep = 16;

// The offset of each character, and of the end.
std::vector<size_t> character_offsets(Heap& heap, std::string_view bytes) {
  heap.spend(bytes.size() / kItemsPerStep);
  std::vector<size_t> offsets;
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (!is_continuation_byte(bytes[at])) offsets.push_back(at);
  }
  offsets.push_back(bytes.size());
  return offsets;
}

std::optional<Value> method_of(Heap& heap, Value owner, std::string_view name) {
  if (owner.is(Kind::String)) return string_method(heap, owner, name);
  return owner.is_container() ? container_method(heap, owner, name) : std::nullopt;
}

Value list_item(Heap& heap, Value list, int64_t index) {
  const std::vector<Value>& items = list.contents().items;
  const auto size = static_cast<int64_t>(items.size());
  const int64_t at = index < 0 ? index + size : index;
  if (at < 0 || at >= size) return list.contents().has_gaps ? heap.unknown_from(list) : Value();
  if (list.contents().has_gaps) {
    heap.spend(items.size() / kItemsPerStep);
    const auto is_gap = [](const Value& item) { return item.is_gap; };
    const bool shifted = index < 0 ? std::any_of(items.begin() + at, items.end(), is_gap)
                                   : std::any_of(items.begin(), items.begin() + at + 1, is_gap);
    if (shifted) return heap.unknown_from(list);
  }
  return items[static_cast<size_t>(at)];
}

// The positions that a slice takes from a sequence.
std::vector<size_t> slice_positions(size_t length, Value start, Value stop, int64_t step) {
  const auto size = static_cast<int64_t>(length);
  step = std::clamp(step, -size - 1, size + 1);
  const int64_t lowest = step < 0 ? -1 : 0;
  const int64_t highest = step < 0 ? size - 1 : size;
  const auto bound = [&](Value value, int64_t fallback) {
    if (!value.is_integer()) return fallback;
    return std::clamp(value.integer < 0 ? value.integer + size : value.integer, lowest, highest);
  };
  const int64_t end = bound(stop, step < 0 ? lowest : highest);
  std::vector<size_t> positions;
  for (int64_t at = bound(start, step < 0 ? highest : lowest); step < 0 ? at > end : at < end; at += step) {
    positions.push_back(static_cast<size_t>(at));
  }
  return positions;
}

}  // namespace

Value get_attribute(Heap& heap, Value owner, Value name) {
  if (!name.is_known_string()) return heap.unknown_from(name);
  if (owner.is(Kind::Unknown) || owner.is(Kind::Undefined)) return heap.unknown_from(owner);
  if (owner.is(Kind::Object)) {
    if (const std::optional<Value> value = owner.object->attribute(name.bytes())) return *value;
    return heap.unknown(fmt::format("the value of `{}` is not known", name.bytes()));
  }
  if (const std::optional<Value> method = method_of(heap, owner, name.bytes())) return *method;
  if (owner.is(Kind::List) && owner.container->flavor == Flavor::Group) {
    if (name.bytes() == "grouper" || name.bytes() == "list")
      return list_item(heap, owner, name.bytes() == "list" ? 1 : 0);
  }
  return owner.is(Kind::Dict) ? heap.lookup(owner, name) : Value();
}

Value get_item(Heap& heap, Value owner, Value key) {
  if (owner.is(Kind::Dict)) return heap.lookup(owner, key);
  if (key.is(Kind::String)) return get_attribute(heap, owner, key);
  if (!key.is_integer()) return heap.unknown_from(key);
  if (owner.is(Kind::List)) return list_item(heap, owner, key.integer);
  if (owner.is(Kind::None) || owner.is_number()) return {};
  if (!owner.is_known_string()) return heap.unknown_from(owner);
  const bool to_end = key.integer == -1 || key.integer == INT64_MAX;
  const Value character = get_slice(heap, owner, key, to_end ? Value() : Value::of(key.integer + 1), Value());
  return character.bytes().empty() ? Value() : character;
}

Value get_slice(Heap& heap, Value owner, Value start, Value stop, Value step) {
  for (const Value& bound : {start, stop, step}) {
    if (!bound.is_missing() && !bound.is_integer()) return heap.unknown_from(bound);
  }
  const int64_t stride = step.is_integer() ? step.integer : 1;
  if (stride != 0 && owner.is(Kind::List) && !owner.contents().has_gaps) {
    const std::vector<Value>& all = owner.contents().items;
    std::vector<Value> items;
    for (const size_t at : slice_positions(all.size(), start, stop, stride)) items.push_back(all[at]);
    return heap.list(std::move(items), owner.container->flavor);
  }
  if (stride == 0 || !owner.is_known_string()) return heap.unknown_from(owner);
  const std::vector<size_t> offsets = character_offsets(heap, owner.bytes());
  const std::vector<size_t> positions = slice_positions(offsets.size() - 1, start, stop, stride);
  if (stride == 1 && !positions.empty()) {
    return heap.string(*owner.text, offsets[positions.front()], offsets[positions.back() + 1]);
  }
  std::string bytes;
  for (const size_t at : positions) bytes += owner.bytes().substr(offsets[at], offsets[at + 1] - offsets[at]);
  return heap.string(bytes);
}

Value length_of(Heap& heap, Value value) {
  if (value.is(Kind::Undefined)) return Value::of(size_t{0});
  if (value.is_known_string()) {
    heap.spend_reading(value);
    return Value::of(count_code_points(value.bytes()));
  }
  if (!value.is_container() || value.contents().has_gaps) return heap.unknown_from(value);
  return Value::of(value.contents().items.size() + value.contents().entries.size());
}

std::vector<Value> items_of(Heap& heap, Value value) {
  std::vector<Value> items;
  if (value.is(Kind::List)) {
    items = value.contents().items;
  } else if (value.is(Kind::Dict)) {
    for (const Entry& entry : value.contents().entries)
      items.push_back(entry.value.is_gap ? entry.value : entry.key);
  } else if (value.is_known_string() && value.bytes().size() <= limits::kListItems) {
    const std::vector<size_t> offsets = character_offsets(heap, value.bytes());
    for (size_t i = 1; i < offsets.size(); ++i) {
      items.push_back(heap.string(value.bytes().substr(offsets[i - 1], offsets[i] - offsets[i - 1])));
    }
  } else if (!value.is(Kind::Undefined)) {
    items.push_back(heap.gap_from(value));
  }
  heap.spend(items.size() / kItemsPerStep);
  return items;
}

std::vector<Value> pairs_of(Heap& heap, Value dict) {
  if (dict.is(Kind::Undefined)) return {};
  if (!dict.is(Kind::Dict)) return {heap.gap_from(dict)};
  std::vector<Value> pairs;
  pairs.reserve(dict.contents().entries.size());
  for (const Entry& entry : dict.contents().entries) {
    pairs.push_back(entry.value.is_gap ? entry.value : heap.list({entry.key, entry.value}, Flavor::Tuple));
  }
  return pairs;
}

bool has_gap(const std::vector<Value>& items) {
  return std::any_of(items.begin(), items.end(), [](const Value& item) { return item.is_gap; });
}

}  // namespace pipelint::jinja
