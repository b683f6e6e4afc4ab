#include <algorithm>
#include <charconv>

#include "base/limits.h"
#include "base/text.h"
#include "lang/jinja/library.h"

namespace pipelint::jinja {
namespace {

// Follows an `attribute` argument such as "address.city" or 0; absent, it gives the item itself.
Value follow(Heap& heap, Value item, Value path) {
  if (path.is_missing()) return item;
  if (!path.is_known_string()) return get_item(heap, item, path);
  for (const std::string_view part : split(path.bytes(), '.')) {
    int64_t index = 0;
    const bool is_index =
        !part.empty() &&
        std::from_chars(part.data(), part.data() + part.size(), index).ptr == part.data() + part.size();
    item = get_item(heap, item, is_index ? Value::of(index) : heap.string(part));
  }
  return item;
}

// What an item is sorted and compared by.
Value key_of(Heap& heap, Value item, Value path, Value case_sensitive) {
  if (path.is_known_string() && contains(path.bytes(), ",")) {
    std::vector<Value> keys;
    for (const std::string_view part : split(path.bytes(), ',')) {
      keys.push_back(key_of(heap, item, heap.string(part), case_sensitive));
    }
    return heap.list(std::move(keys));
  }
  const Value key = follow(heap, item, path);
  return key.is_known_string() && case_sensitive.truth() != true ? heap.string(to_lower(key.bytes())) : key;
}

struct Keyed {
  Value key;
  Value item;
};

// Nothing when the order is not known.
std::optional<std::vector<Keyed>> in_order(Heap& heap, const std::vector<Value>& items, Value path,
                                           Value case_sensitive, Value reverse) {
  std::vector<Keyed> keyed;
  keyed.reserve(items.size());
  for (const Value& item : items) keyed.push_back({key_of(heap, item, path, case_sensitive), item});
  struct Unordered {};
  try {
    std::stable_sort(keyed.begin(), keyed.end(), [&](const Keyed& a, const Keyed& b) {
      const auto less = reverse.truth() == true ? is_less(heap, b.key, a.key) : is_less(heap, a.key, b.key);
      if (!less) throw Unordered();
      return *less;
    });
  } catch (const Unordered&) {
    return std::nullopt;
  }
  return has_gap(items) || reverse.is_vague() ? std::nullopt : std::optional(std::move(keyed));
}

Value sorted_list(Heap& heap, Value source, const std::optional<std::vector<Keyed>>& keyed) {
  if (!keyed) return heap.unknown_from(source);
  std::vector<Value> items;
  items.reserve(keyed->size());
  for (const Keyed& entry : *keyed) items.push_back(entry.item);
  return heap.list(std::move(items));
}

Value sort(Heap& heap, Value value, const Call& call) {
  return sorted_list(heap, value,
                     in_order(heap, items_of(heap, value), call.get(2, "attribute"),
                              call.get(1, "case_sensitive"), call.get(0, "reverse")));
}

Value sort_dict(Heap& heap, Value value, const Call& call) {
  const bool by_value = to_text(heap, call.get(1, "by")).bytes == "value";
  return sorted_list(heap, value,
                     in_order(heap, pairs_of(heap, value), Value::of(int64_t{by_value ? 1 : 0}),
                              call.get(0, "case_sensitive"), call.get(2, "reverse")));
}

template <bool kLargest>
Value extreme(Heap& heap, Value value, const Call& call) {
  const auto keyed = in_order(heap, items_of(heap, value), call.get(1, "attribute"),
                              call.get(0, "case_sensitive"), Value::of(kLargest));
  if (!keyed) return heap.unknown_from(value);
  return keyed->empty() ? Value() : keyed->front().item;
}

Value group(Heap& heap, Value value, const Call& call) {
  const Value path = call.get(0, "attribute");
  const auto keyed = in_order(heap, items_of(heap, value), path, call.get(2, "case_sensitive"), {});
  if (!keyed) return heap.unknown_from(value);
  std::vector<Value> groups;
  Value members;
  for (size_t i = 0; i < keyed->size(); ++i) {
    const Keyed& entry = (*keyed)[i];
    if (i == 0 || equals(heap, (*keyed)[i - 1].key, entry.key) != true) {
      members = heap.list({});
      groups.push_back(heap.list({follow(heap, entry.item, path), members}, Flavor::Group));
    }
    heap.append(members, entry.item);
  }
  return heap.list(std::move(groups));
}

Value unique(Heap& heap, Value value, const Call& call) {
  const Value seen = heap.dict();
  std::vector<Value> items;
  for (const Value& item : items_of(heap, value)) {
    const Value key = key_of(heap, item, call.get(1, "attribute"), call.get(0, "case_sensitive"));
    if (key.is_vague()) {
      items.push_back(heap.gap_from(key));
    } else if (heap.lookup(seen, key).is(Kind::Undefined)) {
      heap.put(seen, key, Value::none());
      items.push_back(item);
    }
  }
  return heap.list(std::move(items));
}

Value list(Heap& heap, Value value, const Call& /*call*/) { return heap.list(items_of(heap, value)); }
Value pairs(Heap& heap, Value value, const Call& /*call*/) { return heap.list(pairs_of(heap, value)); }

template <int64_t kIndex>
Value item_at(Heap& heap, Value value, const Call& call) {
  return get_item(heap, value.is(Kind::List) ? value : list(heap, value, call), Value::of(kIndex));
}

Value reverse(Heap& heap, Value value, const Call& /*call*/) {
  if (value.is(Kind::String)) return get_slice(heap, value, {}, {}, Value::of(int64_t{-1}));
  const std::vector<Value> items = items_of(heap, value);
  return heap.list({items.rbegin(), items.rend()});
}

Value join(Heap& heap, Value value, const Call& call) {
  std::vector<Value> items = items_of(heap, value);
  for (Value& item : items) item = follow(heap, item, call.get(1, "attribute"));
  return join_items(heap, call.get(0, "d"), items);
}

Value sum(Heap& heap, Value value, const Call& call) {
  Value total = call.get(1, "start").is_missing() ? Value::of(int64_t{0}) : call.get(1, "start");
  for (const Value& item : items_of(heap, value)) {
    heap.spend();
    total = calculate(heap, Operator::Add, total, follow(heap, item, call.get(0, "attribute")));
  }
  return total;
}

// The call that is left after its first arguments are taken.
Call without_first(const Call& call, size_t count) {
  Call rest = call;
  rest.positional.erase(
      rest.positional.begin(),
      rest.positional.begin() + static_cast<std::ptrdiff_t>(std::min(count, rest.positional.size())));
  return rest;
}

Value map(Heap& heap, Value value, const Call& call) {
  const Value filter = call.get(0);
  if (!filter.is(Kind::Undefined) && !filter.is_known_string()) return heap.unknown_from(filter);
  const Call rest = without_first(call, 1);
  std::vector<Value> items = value.is(Kind::None) ? std::vector<Value>() : items_of(heap, value);
  for (Value& item : items) {
    heap.spend();
    if (item.is_gap) continue;
    if (filter.is(Kind::String)) {
      item = apply_filter(heap, filter.bytes(), item, rest);
    } else if (item = follow(heap, item, call.keyword("attribute")); item.is(Kind::Undefined)) {
      item = call.keyword("default");
    }
  }
  return heap.list(std::move(items));
}

template <bool kKeeps, bool kByAttribute>
Value select(Heap& heap, Value value, const Call& call) {
  const Value test = call.get(kByAttribute ? 1 : 0);
  if (!test.is(Kind::Undefined) && !test.is_known_string()) return heap.unknown_from(test);
  const Call rest = without_first(call, kByAttribute ? 2 : 1);
  std::vector<Value> kept;
  for (const Value& item : value.is(Kind::None) ? std::vector<Value>() : items_of(heap, value)) {
    heap.spend();
    Value verdict = kByAttribute ? follow(heap, item, call.get(0)) : item;
    if (test.is(Kind::String)) verdict = apply_test(heap, test.bytes(), verdict, rest);
    if (!verdict.truth()) {
      kept.push_back(heap.gap_from(verdict));
    } else if (verdict.truth() == kKeeps) {
      kept.push_back(item);
    }
  }
  return heap.list(std::move(kept));
}

// `batch` is told the size of a row, and `slice` how many rows to make.
template <bool kBySize>
Value rows(Heap& heap, Value value, const Call& call) {
  const std::vector<Value> items = items_of(heap, value);
  const Value number = call.get(0, kBySize ? "linecount" : "slices");
  if (has_gap(items) || !number.is_integer() || number.integer < 1 ||
      static_cast<size_t>(number.integer) > limits::kListItems) {
    return heap.unknown_from(value);
  }
  const auto n = static_cast<size_t>(number.integer);
  const Value filler = call.get(1, "fill_with");
  std::vector<Value> all;
  for (size_t at = 0; kBySize ? at < items.size() : all.size() < n;) {
    const size_t size =
        kBySize ? std::min(n, items.size() - at) : items.size() / n + (all.size() < items.size() % n ? 1 : 0);
    std::vector<Value> row(items.data() + at, items.data() + at + size);
    if (!filler.is_missing()) row.resize(kBySize ? n : items.size() / n + 1, filler);
    all.push_back(heap.list(std::move(row)));
    at += size;
  }
  return heap.list(std::move(all));
}

}  // namespace

std::vector<NamedFilter> sequence_filters() {
  return {{"batch", rows<true>},
          {"dictsort", sort_dict},
          {"first", item_at<0>},
          {"groupby", group},
          {"items", pairs},
          {"join", join},
          {"last", item_at<-1>},
          {"list", list},
          {"map", map},
          {"max", extreme<true>},
          {"min", extreme<false>},
          {"reject", select<false, false>},
          {"rejectattr", select<false, true>},
          {"reverse", reverse},
          {"select", select<true, false>},
          {"selectattr", select<true, true>},
          {"slice", rows<false>},
          {"sort", sort},
          {"sum", sum},
          {"unique", unique}};
}

}  // namespace pipelint::jinja
