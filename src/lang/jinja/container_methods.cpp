#include <algorithm>
#include <unordered_map>

#include "lang/jinja/library.h"

namespace pipelint::jinja {
namespace {

using Result = std::optional<Value>;
using Method = Result (*)(Heap& heap, Value owner, const Call& call);
using Methods = std::unordered_map<std::string_view, Method>;

void replace_items(Heap& heap, Value list, std::vector<Value> items) {
  Contents& contents = heap.edit(*list.container);
  contents.has_gaps = has_gap(items);
  contents.items = std::move(items);
}

// After a change whose effect is not known.
Result forget(Heap& heap, Value owner, Value cause) {
  const Value gap = heap.gap_from(cause.is_vague() ? cause : owner);
  if (owner.is(Kind::List)) {
    replace_items(heap, owner, {gap});
  } else {
    heap.edit(*owner.container).entries.clear();
    heap.put(owner, gap, gap);
  }
  return heap.unknown_from(gap);
}

// Nothing when an unknown item may be the first match; the size when there is none.
std::optional<size_t> position_of(Heap& heap, Value list, Value wanted) {
  const std::vector<Value>& items = list.contents().items;
  for (size_t i = 0; i < items.size(); ++i) {
    const std::optional<bool> same = equals(heap, items[i], wanted);
    if (same != false) return same ? std::optional(i) : std::nullopt;
  }
  return items.size();
}

Value erase_at(Heap& heap, Value list, size_t index) {
  std::vector<Value>& items = heap.edit(*list.container).items;
  heap.spend((items.size() - index) / 16);
  const Value item = items[index];
  items.erase(items.begin() + static_cast<std::ptrdiff_t>(index));
  return item;
}

Result append(Heap& heap, Value list, const Call& call) {
  heap.append(list, call.get(0));
  return Value::none();
}

Result extend(Heap& heap, Value list, const Call& call) {
  for (const Value& item : items_of(heap, call.get(0))) heap.append(list, item);
  return Value::none();
}

Result insert(Heap& heap, Value list, const Call& call) {
  const Value index = call.get(0);
  if (!index.is_integer() || list.contents().has_gaps) return forget(heap, list, index);
  const auto size = static_cast<int64_t>(list.contents().items.size());
  heap.append(list, call.get(1));
  heap.spend(static_cast<size_t>(size) / 16);
  std::vector<Value>& items = heap.edit(*list.container).items;
  const int64_t at = std::clamp<int64_t>(index.integer < 0 ? index.integer + size : index.integer, 0, size);
  std::rotate(items.begin() + at, items.begin() + size, items.end());
  return Value::none();
}

Result pop_item(Heap& heap, Value list, const Call& call) {
  const Value index = call.positional.empty() ? Value::of(int64_t{-1}) : call.get(0);
  if (!index.is_integer() || list.contents().has_gaps) return forget(heap, list, index);
  const auto size = static_cast<int64_t>(list.contents().items.size());
  const int64_t at = index.integer < 0 ? index.integer + size : index.integer;
  return at >= 0 && at < size ? Result(erase_at(heap, list, static_cast<size_t>(at))) : std::nullopt;
}

Result remove(Heap& heap, Value list, const Call& call) {
  const std::optional<size_t> at = position_of(heap, list, call.get(0));
  if (!at) return forget(heap, list, call.get(0));
  if (*at < list.contents().items.size()) erase_at(heap, list, *at);
  return Value::none();
}

Result index(Heap& heap, Value list, const Call& call) {
  const std::optional<size_t> at = position_of(heap, list, call.get(0));
  return at && *at < list.contents().items.size() ? Result(Value::of(*at)) : std::nullopt;
}

Result count(Heap& heap, Value list, const Call& call) {
  size_t found = 0;
  for (const Value& item : list.contents().items) {
    const std::optional<bool> same = equals(heap, item, call.get(0));
    if (!same) return std::nullopt;
    if (*same) ++found;
  }
  return Value::of(found);
}

Result sort_in_place(Heap& heap, Value list, const Call& call) {
  const Value sorted =
      apply_filter(heap, "sort", list, {call.node, {call.keyword("reverse"), Value::of(true)}});
  replace_items(heap, list, items_of(heap, sorted));
  return Value::none();
}

Result reverse_in_place(Heap& heap, Value list, const Call& /*call*/) {
  const std::vector<Value> items = items_of(heap, list);
  replace_items(heap, list, {items.rbegin(), items.rend()});
  return Value::none();
}

Result clear(Heap& heap, Value owner, const Call& /*call*/) {
  replace_items(heap, owner, {});
  heap.edit(*owner.container).entries.clear();
  return Value::none();
}

Result copy(Heap& heap, Value owner, const Call& call) {
  if (owner.is(Kind::List)) return heap.list(items_of(heap, owner), owner.container->flavor);
  const Value twin = heap.dict();
  update_dict(heap, twin, {call.node, {owner}});
  return twin;
}

Result add(Heap& heap, Value set, const Call& call) {
  const std::optional<bool> present = compare(heap, Operator::In, call.get(0), set).truth();
  if (present != true) heap.append(set, present ? call.get(0) : heap.gap_from(call.get(0)));
  return Value::none();
}

Result add_all(Heap& heap, Value set, const Call& call) {
  for (const Value& item : items_of(heap, call.get(0))) add(heap, set, {call.node, {item}});
  return Value::none();
}

Result set_union(Heap& heap, Value set, const Call& call) {
  const Result both = copy(heap, set, call);
  if (both->is(Kind::List)) add_all(heap, *both, call);
  return both;
}

template <Operator kKeeps>
Result set_part(Heap& heap, Value set, const Call& call) {
  std::vector<Value> kept;
  for (const Value& item : items_of(heap, set)) {
    const Value verdict = compare(heap, kKeeps, item, call.get(0));
    if (verdict.truth() != false) kept.push_back(verdict.truth() ? item : heap.gap_from(verdict));
  }
  return heap.list(std::move(kept), Flavor::Set);
}

Result get(Heap& heap, Value dict, const Call& call) {
  const Value value = heap.lookup(dict, call.get(0));
  if (!value.is(Kind::Undefined)) return value;
  return call.positional.size() > 1 ? call.get(1) : Value::none();
}

Result keys(Heap& heap, Value dict, const Call& /*call*/) { return heap.list(items_of(heap, dict)); }
Result dict_pairs(Heap& heap, Value dict, const Call& /*call*/) { return heap.list(pairs_of(heap, dict)); }

Result values(Heap& heap, Value dict, const Call& /*call*/) {
  std::vector<Value> items;
  items.reserve(dict.contents().entries.size());
  for (const Entry& entry : dict.contents().entries) items.push_back(entry.value);
  return heap.list(std::move(items));
}

Result update(Heap& heap, Value dict, const Call& call) {
  update_dict(heap, dict, call);
  return Value::none();
}

Result pop_key(Heap& heap, Value dict, const Call& call) {
  const Value key = call.get(0);
  if (key.is_vague()) return forget(heap, dict, key);
  const Result value = get(heap, dict, call);
  Contents& contents = heap.edit(*dict.container);
  if (const Entry* entry = heap.find(contents, key, hash_key(key))) {
    contents.entries.erase(contents.entries.begin() + (entry - contents.entries.data()));
  }
  return value;
}

Result pop_last(Heap& heap, Value dict, const Call& /*call*/) { return forget(heap, dict, dict); }

Result set_default(Heap& heap, Value dict, const Call& call) {
  const Result value = get(heap, dict, call);
  heap.put(dict, call.get(0), *value);
  return value;
}

const Methods& methods_of(Flavor flavor) {
  static const Methods list{{"append", append}, {"extend", extend},      {"insert", insert},
                            {"pop", pop_item},  {"remove", remove},      {"index", index},
                            {"count", count},   {"sort", sort_in_place}, {"reverse", reverse_in_place},
                            {"clear", clear},   {"copy", copy}};
  static const Methods tuple{{"index", index}, {"count", count}};
  static const Methods set{{"add", add},
                           {"update", add_all},
                           {"remove", remove},
                           {"discard", remove},
                           {"union", set_union},
                           {"intersection", set_part<Operator::In>},
                           {"difference", set_part<Operator::NotIn>},
                           {"clear", clear},
                           {"copy", copy}};
  static const Methods dict{
      {"get", get},       {"keys", keys},   {"values", values},    {"items", dict_pairs},
      {"update", update}, {"pop", pop_key}, {"popitem", pop_last}, {"setdefault", set_default},
      {"clear", clear},   {"copy", copy}};
  static const Methods none;
  switch (flavor) {
    case Flavor::List: return list;
    case Flavor::Tuple:
    case Flavor::Group: return tuple;
    case Flavor::Set: return set;
    case Flavor::Dict: return dict;
    case Flavor::Namespace: break;
  }
  return none;
}

// An entry whose key is unknown may replace any that came before it.
void overwrite(Heap& heap, Value dict, Value key, Value value) {
  if (key.is_vague()) {
    heap.spend(dict.contents().entries.size());
    for (Entry& entry : heap.edit(*dict.container).entries) {
      if (!entry.value.is_gap) entry.value = heap.unknown_from(key);
    }
  }
  heap.put(dict, key, value);
}

}  // namespace

std::optional<Value> container_method(Heap& heap, Value owner, std::string_view name) {
  const Methods& methods = methods_of(owner.container->flavor);
  const auto found = methods.find(name);
  if (found == methods.end()) return std::nullopt;
  return heap.function(
      [&heap, owner, apply = found->second](const Call& call) { return apply(heap, owner, call); });
}

Value make_set(Heap& heap, const std::vector<Value>& items) {
  const Value set = heap.list({}, Flavor::Set);
  for (const Value& item : items) add(heap, set, {nullptr, {item}});
  return set;
}

void update_dict(Heap& heap, Value dict, const Call& call) {
  if (const Value source = call.get(0); source.is(Kind::Dict)) {
    const std::vector<Entry> entries = source.contents().entries;  // it may be `dict` itself
    for (const Entry& entry : entries) overwrite(heap, dict, entry.key, entry.value);
  } else {
    for (const Value& pair : items_of(heap, source)) {
      overwrite(heap, dict, get_item(heap, pair, Value::of(int64_t{0})),
                get_item(heap, pair, Value::of(int64_t{1})));
    }
  }
  for (const Keyword& keyword : call.keywords) {
    Value key = heap.string(keyword.name);
    key.origin = keyword.node;
    heap.put(dict, key, keyword.value);
  }
}

}  // namespace pipelint::jinja
