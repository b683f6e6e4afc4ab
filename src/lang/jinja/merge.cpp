#include "lang/jinja/merge.h"

#include <algorithm>

#include "base/text.h"
#include "lang/jinja/library.h"

namespace pipelint::jinja {
namespace {

bool is_same(Value a, Value b) {
  if (a.kind != b.kind || a.is_gap != b.is_gap) return false;
  switch (a.kind) {
    case Kind::Unknown: return a.info == b.info || a.is_gap;
    case Kind::Bool:
    case Kind::Int: return a.integer == b.integer;
    case Kind::Float: return a.real == b.real;
    case Kind::String: return a.text == b.text || a.bytes() == b.bytes();
    case Kind::List:
    case Kind::Dict: return a.container == b.container;
    case Kind::Object: return a.object->stands_for(*b.object);
    default: return true;
  }
}

template <class Items, class Predicate>
bool all_are(const Items& items, const Predicate& predicate) {
  return std::all_of(items.begin(), items.end(), predicate);
}

bool shares_key(const Contents& a, const Contents& b, size_t index) {
  if (index >= a.entries.size() || index >= b.entries.size()) return false;
  const Value& key = a.entries[index].key;
  return (key.is_known_string() || key.is_integer()) && is_same(key, b.entries[index].key);
}

// Null when none of the values may be a container.
Container* twin_of(Heap& heap, const std::vector<Value>& values) {
  Container* twin = nullptr;
  for (const Value& value : values) {
    Container* container = value.is_container() ? value.container : nullptr;
    if (value.is(Kind::Unknown)) container = value.info->stand_in;
    if (container == nullptr) continue;
    if (twin == nullptr) twin = heap.list({}).container;
    heap.may_be_same(*twin, *container);
  }
  return twin;
}

}  // namespace

Value Merger::merge(const std::vector<Value>& values) {
  const Heap::Level level(heap_);
  const Value first = values.front();
  heap_.spend_reading(first);
  if (all_are(values, [&](Value value) { return is_same(first, value); })) return first;
  if (!all_are(values, [](Value value) { return !value.is_gap; })) return heap_.gap_from(cause_);
  if (all_are(values, [&](Value value) {
        return value.is_container() && first.is_container() &&
               value.container->flavor == first.container->flavor;
      })) {
    std::vector<const Contents*> all;
    all.reserve(values.size());
    for (const Value& value : values) all.push_back(&value.contents());
    Value merged = first.is(Kind::List) ? merge_lists(all, first.container->flavor)
                                        : merge_dicts(all, first.container->flavor);
    for (size_t i = 0; merged.is_container() && i < values.size(); ++i) {
      heap_.may_be_same(*merged.container, *values[i].container);
    }
    merged.origin = first.origin;
    return merged;
  }
  const Value unknown = heap_.unknown_from(cause_);
  if (Container* stand_in = twin_of(heap_, values)) {
    return Value::of(
        &heap_.keep(UnknownInfo{unknown.info->reason, unknown.info->span, nullptr, {}, stand_in}));
  }
  if (widens_) return unknown;
  std::vector<Text> texts;
  texts.reserve(values.size());
  for (const Value& value : values) texts.push_back(to_text(heap_, value));
  const Value shown = choose(texts);
  if (!shown.is(Kind::String)) return shown;
  if (shown.text->partial && all_are(values, [](Value value) { return value.is(Kind::String); }))
    return shown;
  const bool truths_agree = all_are(values, [&](Value value) { return value.truth() == first.truth(); });
  return Value::of(&heap_.keep(UnknownInfo{unknown.info->reason, unknown.info->span, shown.text,
                                           truths_agree ? first.truth() : std::nullopt}));
}

Contents* Merger::merge(const std::vector<const Contents*>& all) {
  const bool is_dict = !all_are(all, [](const Contents* contents) { return contents->entries.empty(); });
  const Value merged = is_dict ? merge_dicts(all, Flavor::Dict) : merge_lists(all, Flavor::List);
  return (merged.is_container() ? merged : heap_.list({heap_.gap_from(merged)})).container->contents;
}

Value Merger::choose(const std::vector<Text>& texts) {
  std::vector<const Text*> distinct;
  for (const Text& text : texts) {
    heap_.spend(distinct.size());
    if (all_are(distinct, [&](const Text* seen) { return trim(seen->bytes) != trim(text.bytes); })) {
      distinct.push_back(&text);
    }
  }
  TextBuilder out;
  size_t bytes = distinct.size() + 1;
  size_t marks = bytes;
  for (const Text* text : distinct) {
    bytes += text->bytes.size();
    marks += text->marks.size();
  }
  out.reserve(bytes, marks);
  for (const Text* text : distinct) {
    if (distinct.size() > 1)
      out.append(std::string_view(text == distinct.front() ? &kChoiceOpen : &kChoiceNext, 1));
    out.append(*text);
  }
  if (distinct.size() > 1) {
    out.append(std::string_view(&kChoiceClose, 1));
    heap_.note(cause_);
  }
  return heap_.string(out);
}

// Lists of one length merge item by item. Others keep their common ends, with a gap between.
Value Merger::merge_lists(const std::vector<const Contents*>& all, Flavor flavor) {
  const std::vector<Value>& first = all.front()->items;
  size_t shortest = first.size();
  for (const Contents* contents : all) shortest = std::min(shortest, contents->items.size());
  heap_.spend(shortest);
  std::vector<Value> items;
  if (all_are(all, [&](const Contents* contents) { return contents->items.size() == shortest; })) {
    std::vector<Value> column(all.size());
    for (size_t i = 0; i < shortest; ++i) {
      std::transform(all.begin(), all.end(), column.begin(),
                     [&](const Contents* one) { return one->items[i]; });
      items.push_back(merge(column));
    }
    return heap_.list(std::move(items), flavor);
  }
  size_t head = 0;
  size_t tail = 0;
  const auto share_head = [&](const Contents* one) { return is_same(one->items[head], first[head]); };
  const auto share_tail = [&](const Contents* one) {
    return is_same(one->items[one->items.size() - 1 - tail], first[first.size() - 1 - tail]);
  };
  while (head < shortest && all_are(all, share_head)) ++head;
  while (head + tail < shortest && all_are(all, share_tail)) ++tail;
  items.assign(first.data(), first.data() + head);
  if (items.empty() || !items.back().is_gap) items.push_back(heap_.gap_from(cause_));
  items.insert(items.end(), first.data() + first.size() - tail, first.data() + first.size());
  return heap_.list(std::move(items), flavor);
}

Value Merger::merge_dicts(const std::vector<const Contents*>& all, Flavor flavor) {
  const Value merged = heap_.dict(flavor);
  std::vector<Value> values;
  // Copies of one dict or scope start with the same keys, which need no search.
  size_t shared = 0;
  for (; all_are(all, [&](const Contents* one) { return shares_key(*one, *all.front(), shared); });
       ++shared) {
    values.clear();
    for (const Contents* one : all) values.push_back(one->entries[shared].value);
    const Entry& entry = all.front()->entries[shared];
    heap_.put(merged, entry.key, entry.hash, merge(values));
  }
  for (const Contents* contents : all) {
    for (const Entry& entry : std::span(contents->entries).subspan(shared)) {
      if (heap_.find(merged.contents(), entry.key, entry.hash) != nullptr) continue;
      values.clear();
      for (const Contents* other : all) {
        if (const Entry* found = heap_.find(*other, entry.key, entry.hash)) values.push_back(found->value);
      }
      heap_.put(merged, entry.key, entry.hash,
                values.size() == all.size() ? merge(values) : heap_.gap_from(cause_));
    }
  }
  return merged;
}

bool says_the_same(Heap& heap, const Contents& a, const Contents& b) {
  const Heap::Level level(heap);
  const auto agree = [&](Value x, Value y) {
    heap.spend();
    if (is_same(x, y)) return true;
    if (x.kind != y.kind || x.is_gap != y.is_gap) return false;
    if (x.is(Kind::Unknown)) return x.info->shown == y.info->shown && x.truth() == y.truth();
    return x.is_container() && says_the_same(heap, x.contents(), y.contents());
  };
  return std::equal(a.items.begin(), a.items.end(), b.items.begin(), b.items.end(), agree) &&
         std::equal(
             a.entries.begin(), a.entries.end(), b.entries.begin(), b.entries.end(),
             [&](const Entry& x, const Entry& y) { return agree(x.key, y.key) && agree(x.value, y.value); });
}

}  // namespace pipelint::jinja
