#include <algorithm>

#include "base/limits.h"
#include "lang/python/eval/operations.h"

namespace pipelint::python::eval {
namespace {

constexpr size_t kMaxSplits = 4;

Items unknown_items(Machine& m, const Value& iterable, Span span) {
  return {{},
          false,
          iterable.is_unknown() ? m.derived(iterable, span)
                                : m.unknown("something that cannot be iterated here", span)};
}

Items sequence_items(Machine& m, const Sequence& sequence, Span span) {
  Items result{{}, sequence.complete, sequence.gap};
  m.step(span, sequence.items.size() / 4);
  // Reading an item may run code that changes the sequence.
  for (const Alternative& item : std::vector<Alternative>(sequence.items)) {
    Guard guard = m.relative(item.guard);
    if (!guard.is_never()) result.items.push_back({m.narrow(item.value), std::move(guard)});
  }
  return result;
}

Items lazy_items(Machine& m, const Value& iterator, Span span) {
  Lazy& lazy = *iterator.as<Lazy>();
  const Guard due = lazy.pending;
  if (m.predates_probe(lazy) && !due.excludes(m.live)) return unknown_items(m, iterator, span);
  lazy.pending = due & !m.live;
  ++m.open_generators;
  m.under(due, [&] { lazy.fill(iterator); });
  --m.open_generators;
  return sequence_items(m, lazy, span);
}

Items choice_items(Machine& m, const Value& choice, Span span) {
  Items all;
  for (const Alternative& alternative : choice.as<Choice>()->alternatives) {
    m.under(alternative.guard, [&] {
      const Items some = m.items(alternative.value, span);
      for (const Alternative& item : some.items)
        all.items.push_back({item.value, item.guard & alternative.guard});
      if (!some.complete) all.gap = some.gap;
      all.complete = all.complete && some.complete;
    });
  }
  for (Alternative& item : all.items) item.guard = m.relative(item.guard);
  return all;
}

Items enum_items(const ClassInfo& type) {
  Items result;
  for (const DictEntry& member : type.members) {
    const bool is_alias = member.value.as<Instance>()->attributes->find("name").text() != member.key.text();
    if (!is_alias) result.items.push_back({member.value, {}});
  }
  return result;
}

Value exact_from(Machine& m, const Items& items, size_t splits,
                 const std::function<Value(const std::vector<Value>&)>& each) {
  std::vector<Value> values;
  for (const Alternative& item : items.items) {
    const Guard guard = m.relative(item.guard);
    if (guard.is_always()) values.push_back(m.narrow(item.value));
    if (guard.is_always() || guard.is_never()) continue;
    if (splits == kMaxSplits) return {};
    const auto again = [&] { return exact_from(m, items, splits + 1, each); };
    return m.select(guard, again, again);
  }
  return each(values);
}

}  // namespace

Items Machine::items(const Value& iterable, Span span) {
  const Depth depth(*this);
  if (!step(span)) return unknown_items(*this, {}, span);
  if (iterable.is(Kind::Choice)) return choice_items(*this, iterable, span);
  if (const Value method = special_method(*this, iterable, "__iter__"); !method.is(Kind::Absent)) {
    const Value iterator = call_with(*this, method, {}, span);
    return iterator.is(Kind::Instance) ? unknown_items(*this, iterator, span) : items(iterator, span);
  }

  const Value value = iterable.native();
  if (value.as<Lazy>() != nullptr) return lazy_items(*this, value, span);
  if (value.is_sequence()) return sequence_items(*this, *value.as<Sequence>(), span);
  if (value.is(Kind::Dict)) return dict_items(*this, value, DictPart::Keys, span);
  if (const auto text = value.text();
      text && text->size() <= limits::kListItems && step(span, text->size())) {
    Items result;
    for (const std::string_view character : characters(*text))
      result.items.push_back({Value::borrowed(character, value.origin), {}});
    return result;
  }
  if (const auto* type = value.as<ClassInfo>(); type != nullptr && type->flavor == ClassInfo::Flavor::Enum)
    return enum_items(*type);
  if (auto* object = value.as<HostObject>()) {
    if (const std::optional<Value> list = object->iterate(*this, span)) return items(*list, span);
  }
  if (const auto* file = value.as<Handle>(); file != nullptr && file->type == "file") {
    return items(call_with(*this, attribute(value, "readlines", span), {}, span), span);
  }
  return unknown_items(*this, value, span);
}

Items consume(Machine& m, const Value& iterable, Span span) {
  Items items = m.items(iterable, span);
  if (iterable.is(Kind::Iterator)) replace_items(m, *iterable.as<Sequence>(), {});
  return items;
}

Value new_sequence(Machine& m, Kind kind, const Items& items, Span origin) {
  const Value result = m.sequence(kind, {}, origin);
  extend(m, result, items);
  return result;
}

Value new_lazy(Machine& m, std::function<void(const Value& self)> fill, Span origin) {
  auto* lazy = m.create<Lazy>();
  lazy->fill = std::move(fill);
  return {Kind::Iterator, lazy, origin};
}

void append(Machine& m, const Value& sequence, const Value& item) {
  if (!m.step(item.origin)) return;
  Sequence& list = *sequence.as<Sequence>();
  if (list.items.size() >= limits::kListItems) {
    if (list.complete) open_up(m, list, m.unknown("a list that is too long", sequence.origin));
    return;
  }
  m.touch(list);
  Guard guard = m.covers(list) ? Guard() : m.live;
  if (sequence.is(Kind::Set)) {
    m.step(item.origin, list.items.size() / 16);
    const bool is_scalar = item.is(Kind::Str);
    for (size_t i = 0, count = list.items.size(); i < std::min(count, list.items.size()); ++i) {
      if (is_scalar && list.items[i].value.is(Kind::Str) && !list.items[i].value.same_as(item)) continue;
      const Alternative member = list.items[i];  // its __eq__ may change the set
      guard = guard & !(member.guard & equal(m, member.value, item));
      if (guard.is_never()) return;
    }
  }
  m.charge(2 * sizeof(Alternative));
  list.items.push_back({item, std::move(guard)});
}

void extend(Machine& m, const Value& sequence, const Items& items) {
  for (const Alternative& item : items.items) {
    if (item.guard.is_always()) {
      append(m, sequence, item.value);
    } else {
      m.under(item.guard, [&] { append(m, sequence, item.value); });
    }
  }
  if (!items.complete) open_up(m, *sequence.as<Sequence>(), items.gap);
}

void replace_items(Machine& m, Sequence& sequence, const std::vector<Value>& items) {
  if (!m.step({}, 1 + items.size() / 4)) return;
  m.touch(sequence);
  const Guard guard = m.covers(sequence) ? Guard() : m.live;
  const Guard elsewhere = !guard;
  for (Alternative& old : sequence.items) old.guard = old.guard & elsewhere;
  std::erase_if(sequence.items, [](const Alternative& old) { return old.guard.is_never(); });
  for (const Value& item : items) sequence.items.push_back({item, guard});
}

void open_up(Machine& m, Sequence& sequence, const Value& gap) {
  if (!sequence.complete) return;
  m.touch(sequence);
  sequence.complete = false;
  sequence.gap = gap.is(Kind::Unknown) ? gap : m.derived(gap, gap.origin);
}

Sequence* settled(Machine& m, const Value& sequence) {
  if (!sequence.is(Kind::List) && !sequence.is(Kind::Tuple) && !sequence.is(Kind::Range)) return nullptr;
  auto* list = sequence.as<Sequence>();
  const auto is_sure = [](const Alternative& item) { return item.guard.is_always(); };
  m.step(sequence.origin, list->items.size() / 64);
  return list->complete && std::all_of(list->items.begin(), list->items.end(), is_sure) ? list : nullptr;
}

Value with_exact(Machine& m, const Items& items,
                 const std::function<Value(const std::vector<Value>&)>& each) {
  return items.complete ? exact_from(m, items, 0, each) : Value();
}

}  // namespace pipelint::python::eval
