#include <algorithm>

#include "base/limits.h"
#include "lang/python/library/library.h"

// Builtins that take iterables, and itertools.
namespace pipelint::python::eval {
namespace {

using Values = std::vector<Value>;

// How much of an endless iterator is known.
constexpr size_t kEndlessItems = 500;
constexpr std::string_view kEndless = "an endless iterator";

Value collect(const Args& a, Kind kind) {
  return new_sequence(a.m, kind, a.size() > 0 ? consume(a.m, a[0], a.span) : Items(), a.span);
}

Value range(const Args& a) {
  for (size_t i = 0; i < a.size(); ++i) {
    if (!a[i].as_int()) return {};
  }
  const int64_t stop = a[a.size() > 1 ? 1 : 0].as_int().value_or(0);
  const int64_t step = a[2].as_int().value_or(1);
  int64_t next = a.size() > 1 ? *a[0].as_int() : 0;
  if (step == 0) return {};
  const Value result = a.sequence(Kind::Range, {});
  if ((static_cast<double>(stop) - static_cast<double>(next)) / static_cast<double>(step) >
      limits::kListItems) {
    open_up(a.m, *result.as<Sequence>(), a.m.unknown("a range that is too long", a.span));
    return result;
  }
  while ((step > 0 ? next < stop : next > stop) && !a.m.dead()) {
    append(a.m, result, Value::integer(next, a.span));
    if (__builtin_add_overflow(next, step, &next)) break;
  }
  return result;
}

Value endless(const Args& a, const std::function<Value(size_t)>& item) {
  const Value result = a.sequence(Kind::Iterator, {});
  for (size_t i = 0; i < kEndlessItems; ++i) append(a.m, result, item(i));
  open_up(a.m, *result.as<Sequence>(), a.m.unknown(kEndless, a.span));
  return result;
}

// The first items of an endless iterator are in their right places, unlike those of other incomplete ones.
bool is_endless(const Items& items) {
  const auto* gap = items.gap.as<Unknown>();
  return gap != nullptr && gap->reason == kEndless && Items{items.items}.is_exact();
}

Value count(const Args& a) {
  const Value start = a.omits(0, "start") ? a.integer(0) : a.get(0, "start");
  const Value step = a.omits(1, "step") ? a.integer(1) : a.get(1, "step");
  return endless(a, [&](size_t i) {
    return binary(a.m, Operator::Add, start, binary(a.m, Operator::Multiply, step, a.integer(i), a.span),
                  a.span);
  });
}

Value cycle(const Args& a) {
  return a.exact(0, [&](const Values& items) {
    return items.empty() ? a.sequence(Kind::Iterator, {})
                         : endless(a, [&](size_t i) { return items[i % items.size()]; });
  });
}

Value repeat(const Args& a) {
  if (a.omits(1, "times")) return endless(a, [&](size_t) { return a[0]; });
  return binary(a.m, Operator::Multiply, a.sequence(Kind::Tuple, {a[0]}), a.get(1, "times"), a.span);
}

// with_exact over several iterables. An endless one counts as its first items.
Value with_all_exact(const Args& a, size_t first,
                     const std::function<Value(const std::vector<Values>&)>& each) {
  std::vector<Items> sources;
  bool any_finite = first >= a.size();
  for (size_t i = first; i < a.size(); ++i) {
    sources.push_back(consume(a.m, a[i], a.span));
    any_finite = any_finite || (sources.back().complete && sources.back().items.size() <= kEndlessItems);
  }
  std::vector<Values> lists;
  const std::function<Value()> next = [&] {
    if (lists.size() == sources.size()) return each(lists);
    Items items = sources[lists.size()];
    items.complete = items.complete || (any_finite && is_endless(items) && (a.is("zip") || a.is("map")));
    return with_exact(a.m, items, [&](const Values& values) {
      lists.push_back(values);
      const Value result = next();
      lists.pop_back();
      return result;
    });
  };
  const Value result = sources.size() <= limits::kNestingDepth ? next() : Value();
  return a.m.or_else(result, [&] {
    for (const Items& lost : sources) a.m.escape(new_sequence(a.m, Kind::Tuple, lost, a.span), a.span);
    return Value();
  });
}

Value rows(const Args& a, size_t first, const std::function<Value(const Values&)>& make) {
  return with_all_exact(a, first, [&](const std::vector<Values>& lists) {
    size_t count = lists.empty() ? 0 : lists[0].size();
    for (const Values& list : lists)
      count = a.is("zip_longest") ? std::max(count, list.size()) : std::min(count, list.size());
    const Value result = a.sequence(Kind::Iterator, {});
    for (size_t i = 0; i < count && !a.m.dead(); ++i) {
      Values row;
      for (const Values& list : lists)
        row.push_back(i < list.size() ? list[i] : a.lacks("fillvalue") ? a.none() : a.keyword("fillvalue"));
      append(a.m, result, make(row));
    }
    return result;
  });
}

Value zip(const Args& a) {
  return rows(a, 0, [&](const Values& row) { return a.sequence(Kind::Tuple, row); });
}

Value map_or_filter(const Args& a) {
  if (a.size() != 2) return rows(a, 1, [&](const Values& row) { return call_with(a.m, a[0], row, a.span); });
  return new_lazy(
      a.m,
      [&m = a.m, function = a[0], source = a[1], maps = a.is("map"), span = a.span](const Value& result) {
        for_items(m, consume(m, source, span), span, [&](const Value& item) {
          const Value answer = function.is(Kind::None) ? item : call_with(m, function, {item}, span);
          m.under(maps ? Guard() : test(m, answer), [&] { append(m, result, maps ? answer : item); });
        });
      },
      a.span);
}

Value enumerate(const Args& a) {
  const Value start = a.omits(1, "start") ? a.integer(0) : a.get(1, "start");
  const Items items = consume(a.m, a[0], a.span);
  const Value result = a.sequence(Kind::Iterator, {});
  Value index = items.complete ? start : a.m.derived(items.gap, a.span);
  for_items(a.m, items, a.span, [&](const Value& item) {
    const Value here = a.m.narrow(index);
    append(a.m, result, a.sequence(Kind::Tuple, {here, item}));
    index = a.m.assigned(*result.object(), index, binary(a.m, Operator::Add, here, a.integer(1), a.span));
  });
  return result;
}

Value reversed(const Args& a) {
  Items items = a.m.items(a[0], a.span);
  std::reverse(items.items.begin(), items.items.end());
  return new_sequence(a.m, Kind::Iterator, items, a.span);
}

Value chain(const Args& a) {
  const Value result = a.sequence(Kind::Iterator, {});
  const auto add = [&](const Value& iterable) { extend(a.m, result, consume(a.m, iterable, a.span)); };
  if (a.is("from_iterable")) for_items(a.m, consume(a.m, a[0], a.span), a.span, add);
  for (size_t i = 0; a.is("chain") && i < a.size(); ++i) add(a[i]);
  return result;
}

Value product(const Args& a) {
  if (!a.call.keywords.empty()) return {};
  return with_all_exact(a, 0, [&](const std::vector<Values>& lists) {
    const Value result = a.sequence(Kind::Iterator, {});
    size_t total = 1;
    for (const Values& list : lists) total = std::min(total * list.size(), limits::kListItems + 1);
    if (total > limits::kListItems) return Value();
    for (size_t n = 0; n < total && !a.m.dead(); ++n) {
      Values row(lists.size());
      for (size_t i = lists.size(), rest = n; i-- > 0; rest /= lists[i].size())
        row[i] = lists[i][rest % lists[i].size()];
      append(a.m, result, a.sequence(Kind::Tuple, row));
    }
    return result;
  });
}

// pairwise, batched, and the combinations of two.
Value windows(const Args& a) {
  const int64_t width = a.is("pairwise") ? 2 : a.get(1, "n").as_int().value_or(0);
  if (width < 1 || (a.is("combinations") && width != 2)) return {};
  return a.exact(0, [&](const Values& items) {
    const Value result = a.sequence(Kind::Iterator, {});
    const auto size = static_cast<int64_t>(items.size());
    for (int64_t i = 0; i < size; i += a.is("batched") ? std::min(width, size) : 1) {
      const auto first = items.begin() + i;
      if (a.is("batched"))
        append(a.m, result, a.sequence(Kind::Tuple, {first, first + std::min(width, size - i)}));
      const int64_t end = a.is("batched") ? 0 : a.is("pairwise") ? std::min(i + 2, size) : size;
      for (int64_t j = i + 1; j < end && !a.m.dead(); ++j)
        append(a.m, result, a.sequence(Kind::Tuple, {*first, *(items.begin() + j)}));
    }
    return result;
  });
}

Value islice(const Args& a) {
  Items items = a.m.items(a[0], a.span);
  const Value stop = a[a.size() > 2 ? 2 : 1];
  const auto taken = static_cast<size_t>(stop.as_int().value_or(INT64_MAX));
  items.complete = items.complete || (is_endless(items) && taken <= items.items.size());
  return with_exact(a.m, items, [&](const Values& all) {
    if (a[0].is(Kind::Iterator))
      replace_items(a.m, *a[0].as<Sequence>(),
                    {all.begin() + static_cast<std::ptrdiff_t>(std::min(taken, all.size())), all.end()});
    const Value slice =
        new_slice(a.m, {a.size() > 2 ? a[1] : a.none(), stop, a.size() > 3 ? a[3] : a.none()}, a.span);
    return get_item(a.m, a.sequence(Kind::Iterator, all), slice, a.span);
  });
}

Value group_by(const Args& a) {
  return a.exact(0, [&](const Values& items) {
    Values groups;
    Value last_key;
    Value group;
    for (const Value& item : items) {
      const Value key = a.omits(1, "key") ? item : call_with(a.m, a.get(1, "key"), {item}, a.span);
      const Guard same = groups.empty() ? Guard::never() : equal(a.m, key, last_key);
      if (!same.is_always() && !same.is_never()) return Value();
      if (same.is_never()) {
        group = a.sequence(Kind::Iterator, {});
        groups.push_back(a.sequence(Kind::Tuple, {key, group}));
      }
      last_key = key;
      append(a.m, group, item);
    }
    return a.sequence(Kind::Iterator, groups);
  });
}

Value next(const Args& a) {
  if (!a[0].is(Kind::Iterator)) return {};
  Items items = a.m.items(a[0], a.span);
  items.complete = items.complete || (is_endless(items) && !items.items.empty());
  return with_exact(a.m, items, [&](const Values& all) {
    if (all.empty()) return a.size() > 1 ? a[1] : a.m.fail("StopIteration", "an exhausted iterator", a.span);
    replace_items(a.m, *a[0].as<Sequence>(), {all.begin() + 1, all.end()});
    return all[0];
  });
}

Value any_or_all(const Args& a) {
  const Items items = consume(a.m, a[0], a.span);
  Guard found = items.complete ? Guard::never() : a.m.fresh_condition();
  for (const Alternative& item : items.items) {
    const Guard holds = test(a.m, item.value);
    found = found | (item.guard & (a.is("any") ? holds : !holds));
  }
  return a.m.boolean(a.is("any") ? found : !found, a.span);
}

Value fold(const Args& a, size_t position, const Value& start,
           const std::function<Value(const Value&, const Value&)>& step) {
  return a.exact(position, [&](const Values& items) {
    Value total = start;
    for (const Value& item : items) total = total.is(Kind::Absent) ? item : step(total, item);
    return total;
  });
}

Value sum(const Args& a) {
  return fold(
      a, 0, a.omits(1, "start") ? a.integer(0) : a.get(1, "start"),
      [&](const Value& total, const Value& item) { return binary(a.m, Operator::Add, total, item, a.span); });
}

Value reduce(const Args& a) {
  return fold(a, 1, a[2], [&](const Value& total, const Value& item) {
    return call_with(a.m, a[0], {total, item}, a.span);
  });
}

Value sort_by_key(const Args& a, const Values& items, bool descending) {
  std::vector<std::pair<Value, Value>> sorted;
  for (const Value& item : items) {
    const Value key = a.lacks("key") ? item : call_with(a.m, a.keyword("key"), {item}, a.span);
    bool comparable = true;
    // Unlike std::sort, insertion is safe with an order that turns out to be partial.
    const auto place =
        std::partition_point(sorted.begin(), sorted.end(), [&](const std::pair<Value, Value>& other) {
          const std::optional<int> result = order(a.m, other.first, key);
          comparable = comparable && result;
          return descending ? result >= 0 : result <= 0;
        });
    if (!comparable || !a.m.step(a.span, static_cast<size_t>(sorted.end() - place) / 64)) return {};
    sorted.insert(place, {key, item});
  }
  const Value result = a.sequence(Kind::List, {});
  for (const auto& [key, item] : sorted) append(a.m, result, item);
  return result;
}

Value sorted(const Args& a) {
  return a.exact(0, [&](const Values& items) { return sorted_items(a, items); });
}

Value extreme(const Args& a) {
  const auto best = [&](const Values& items) {
    if (items.empty()) return a.keyword("default");
    const Value list = sort_by_key(a, items, a.is("max"));
    return list.is(Kind::List) ? get_item(a.m, list, a.integer(0), a.span) : Value();
  };
  if (a.size() == 1) return a.exact(0, best);
  Values items;
  for (const Argument& argument : a.call.positional) items.push_back(argument.value);
  return best(items);
}

constexpr Primitive kIterationPrimitives[] = {
    {"list", [](const Args& a) { return collect(a, Kind::List); }, Mode::Raw},
    {"tuple", [](const Args& a) { return collect(a, Kind::Tuple); }, Mode::Raw},
    {"set", [](const Args& a) { return collect(a, Kind::Set); }, Mode::Raw},
    {"iter",
     [](const Args& a) {
       return a.size() > 1 ? Value() : a[0].is(Kind::Iterator) ? a[0] : collect(a, Kind::Iterator);
     },
     Mode::Raw},
    {"range", range},
    {"zip", zip, Mode::Raw},
    {"map", map_or_filter, Mode::Raw},
    {"filter", map_or_filter, Mode::Raw},
    {"enumerate", enumerate, Mode::Raw},
    {"reversed", reversed, Mode::Raw},
    {"next", next, Mode::Raw},
    {"any", any_or_all, Mode::Raw},
    {"all", any_or_all, Mode::Raw},
    {"sum", sum, Mode::Raw},
    {"sorted", sorted, Mode::Raw},
    {"min", extreme},
    {"max", extreme},
    {"functools.reduce", reduce, Mode::Raw},
    {"itertools.batched", windows, Mode::Raw},
    {"itertools.chain", chain, Mode::Raw},
    {"itertools.chain.from_iterable", chain, Mode::Raw},
    {"itertools.combinations", windows, Mode::Raw},
    {"itertools.count", count},
    {"itertools.cycle", cycle, Mode::Raw},
    {"itertools.groupby", group_by, Mode::Raw},
    {"itertools.islice", islice, Mode::Raw},
    {"itertools.pairwise", windows, Mode::Raw},
    {"itertools.product", product, Mode::Raw},
    {"itertools.repeat", repeat, Mode::Raw},
    {"itertools.zip_longest", zip, Mode::Raw},
};

}  // namespace

Value sorted_items(const Args& a, const std::vector<Value>& items) {
  const std::optional<bool> descending = a.lacks("reverse") ? false : a.m.truth(a.keyword("reverse"));
  return descending ? sort_by_key(a, items, *descending) : Value();
}

Primitives iteration_primitives() { return kIterationPrimitives; }

}  // namespace pipelint::python::eval
