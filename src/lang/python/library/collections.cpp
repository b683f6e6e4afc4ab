#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "lang/python/eval/faults.h"
#include "lang/python/library/library.h"

// The methods of lists, sets and dicts, and the collections module.
namespace pipelint::python::eval {
namespace {

using Values = std::vector<Value>;

Value add_item(const Args& a) {
  if (!a[0].native().is_sequence() || a.size() != 2) return {};
  append(a.m, a[0].native(), a[1]);
  return a.none();
}

Value add_items(const Args& a) {
  if (!a[0].native().is_sequence()) return {};
  for (size_t i = 1; i < a.size(); ++i) extend(a.m, a[0].native(), consume(a.m, a[i], a.span));
  return a.none();
}

// Lets `change` rearrange the items. If it cannot, nothing is known of them any more.
Value edit(const Args& a, const std::function<Value(Values&)>& change) {
  auto* list = a[0].native().as<Sequence>();
  if (list == nullptr) return {};
  const Value result = a.exact(0, [&](Values items) {
    const Value answer = change(items);
    if (!answer.is(Kind::Absent)) replace_items(a.m, *list, items);
    return answer;
  });
  return a.m.or_else(result, [&] {
    escape_arguments(a.m, a.call);
    replace_items(a.m, *list, {});
    return Value();
  });
}

// The size if there is none; nothing if that is not certain.
std::optional<size_t> index_of(const Args& a, const Values& items, const Value& wanted) {
  for (size_t i = 0; i < items.size(); ++i) {
    const Guard same = a.m.relative(equal(a.m, items[i], wanted));
    if (!same.is_never()) return same.is_always() ? std::optional(i) : std::nullopt;
  }
  return items.size();
}

Value insert(const Args& a) {
  auto* list = a[0].native().as<Sequence>();
  if (list != nullptr && !list->complete && a.size() == 3) {
    // As with sys.path: only the front is a known place.
    append(a.m, a[0].native(), a[2]);
    if (a[1].as_int() == 0 && !a.m.dead())
      std::rotate(list->items.begin(), list->items.end() - 1, list->items.end());
    return a.none();
  }
  return edit(a, [&](Values& items) {
    if (!a[1].as_int() || a.size() != 3) return Value();
    const auto size = static_cast<int64_t>(items.size());
    items.insert(
        items.begin() + std::clamp<int64_t>(*a[1].as_int() + (a[1].as_int() < 0 ? size : 0), 0, size), a[2]);
    return a.none();
  });
}

Value pop_item(const Args& a) {
  Sequence* list = settled(a.m, a[0]);
  if (list != nullptr && !list->items.empty() && a.m.covers(*list) && (a.size() == 1 || a[1].as_int() == 0)) {
    a.m.touch(*list);
    const auto end = a.size() == 1 ? list->items.end() - 1 : list->items.begin();
    const Value item = end->value;
    list->items.erase(end);
    return a.m.narrow(item);
  }
  return edit(a, [&](Values& items) {
    if (a.size() > 1 && !a[1].as_int()) return Value();
    const auto size = static_cast<int64_t>(items.size());
    const int64_t index = a[1].as_int().value_or(-1);
    if (index < -size || index >= size)
      return a.m.fail("IndexError", "an index that is out of range", a.span);
    const auto place = items.begin() + (index < 0 ? index + size : index);
    const Value item = *place;
    items.erase(place);
    return item;
  });
}

Value remove_item(const Args& a) {
  return edit(a, [&](Values& items) {
    const std::optional<size_t> index = index_of(a, items, a[1]);
    if (!index) return Value();
    if (*index == items.size() && a.is("remove"))
      a.m.raise(a.name.starts_with("set") ? "KeyError" : "ValueError", a.span);
    if (*index < items.size()) items.erase(items.begin() + static_cast<std::ptrdiff_t>(*index));
    return a.none();
  });
}

Value rearrange(const Args& a) {
  return edit(a, [&](Values& items) {
    if (a.is("clear")) items.clear();
    if (a.is("reverse")) std::reverse(items.begin(), items.end());
    if (!a.is("sort")) return a.none();
    const Value sorted = sorted_items(a, items);
    if (!sorted.is(Kind::List) || a.m.dead()) return Value();
    for (size_t i = 0; i < items.size(); ++i) items[i] = sorted.as<Sequence>()->items[i].value;
    return a.none();
  });
}

Value find_item(const Args& a) {
  if (a.size() != 2) return {};
  return a.exact(0, [&](const Values& items) {
    const std::optional<size_t> index = index_of(a, items, a[1]);
    if (!index) return Value();
    return *index < items.size() ? a.integer(*index)
                                 : a.m.fail("ValueError", "an item that is missing", a.span);
  });
}

Value count_items(const Args& a) {
  return a.exact(0, [&](const Values& items) {
    Value total = a.integer(0);
    for (const Value& item : items)
      total = binary(a.m, Operator::Add, total, a.m.boolean(equal(a.m, item, a[1]), a.span), a.span);
    return total;
  });
}

Value copy(const Args& a) {
  return call_with(a.m, external(a.m, "copy.copy", a.span), {a[0].native()}, a.span);
}

Value as_set(const Args& a, size_t position) {
  return new_sequence(a.m, Kind::Set, consume(a.m, a[position], a.span), a.span);
}

template <Operator kOperator>
Value combine_sets(const Args& a) {
  Value result = as_set(a, 0);
  for (size_t i = 1; i < a.size(); ++i) result = binary(a.m, kOperator, result, as_set(a, i), a.span);
  return result;
}

template <Operator kOperator>
Value compare_sets(const Args& a) {
  return a.m.boolean(compare(a.m, kOperator, a[0], as_set(a, 1), a.span), a.span);
}

// What dict() and update() take: a mapping or pairs at `position`, and keywords.
void fill(const Args& a, Dict& dict, size_t position) {
  a.m.split(a[position], [&](const Value& source) {
    if (source.is(Kind::Absent)) return Value();
    if (!source.is_sequence()) {
      update(a.m, dict, source, a.span);
      return Value();
    }
    for_items(a.m, consume(a.m, source, a.span), a.span, [&](const Value& pair) {
      const Value items = new_sequence(a.m, Kind::Tuple, consume(a.m, pair, a.span), a.span);
      set_key(a.m, dict, get_item(a.m, items, a.integer(0), a.span),
              get_item(a.m, items, a.integer(1), a.span));
    });
    return Value();
  });
  if (a.call.more_keywords) open_up(a.m, dict, a.m.unknown("arguments from an unknown `**`", a.span));
  for (const Argument& argument : a.call.keywords) {
    a.m.split(argument.value, [&](const Value& value) {
      if (!value.is(Kind::Absent))
        store(a.m, dict, Value::borrowed(argument.name, argument.name_span), value);
      return Value();
    });
  }
}

Value make_dict(const Args& a) {
  const Value result = new_dict(a.m, a.span);
  if (a.is("defaultdict") && !a.omits(0)) result.as<Dict>()->default_factory = a[0];
  fill(a, *result.as<Dict>(), a.is("defaultdict") ? 1 : 0);
  return result;
}

Value from_keys(const Args& a) {
  const Value result = new_dict(a.m, a.span);
  for_items(a.m, consume(a.m, a[0], a.span), a.span,
            [&](const Value& key) { set_key(a.m, *result.as<Dict>(), key, a.size() > 1 ? a[1] : a.none()); });
  return result;
}

template <Value (*kMethod)(const Args&, Dict&)>
Value on_dict(const Args& a) {
  auto* dict = a[0].native().as<Dict>();
  return dict != nullptr ? kMethod(a, *dict) : Value();
}

Value get(const Args& a, Dict& dict) {
  return a.m.or_else(lookup(a.m, dict, a[1], a.span),
                     [&] { return a.size() > 2 ? a.m.narrow(a[2]) : a.none(); });
}

Value set_default(const Args& a, Dict& dict) {
  const Value value = get(a, dict);
  set_key(a.m, dict, a[1], value);
  return value;
}

Value pop_key(const Args& a, Dict& dict) {
  const Value value = a.m.or_else(lookup(a.m, dict, a[1], a.span), [&] {
    if (a.size() > 2) return a[2];
    if (a.text(1))
      report_operation(a.m, {a[0]}, fmt::format("the `dict` has no key `{}`", *a.text(1)),
                       "add the key, or give `pop` a default", a.span);
    return a.m.fail("KeyError", "a key that is missing", a.span);
  });
  set_key(a.m, dict, a[1], {});
  return value;
}

Value update_dict(const Args& a, Dict& dict) {
  fill(a, dict, 1);
  return a.none();
}

Value clear_dict(const Args& a, Dict& dict) {
  for (const DictEntry& entry : a.m.entries(a[0]).entries) store(a.m, dict, entry.key, {});
  return a.none();
}

Value view(const Args& a, Dict&) {
  const DictPart part = a.is("keys") ? DictPart::Keys : a.is("values") ? DictPart::Values : DictPart::Pairs;
  return new_sequence(a.m, Kind::View, dict_items(a.m, a[0], part, a.span), a.span);
}

Value named_tuple(const Args& a) {
  Value names = a.get(1, "field_names");
  if (const auto text = names.text())
    names =
        call_with(a.m, a.m.attribute(a.string(replace_all(*text, ",", " ")), "split", a.span), {}, a.span);
  const Items fields = a.m.items(names, a.span);
  const Items defaults = a.lacks("defaults") ? Items() : a.m.items(a.keyword("defaults"), a.span);
  if (!a.text(0) || !fields.is_exact() || !defaults.is_exact()) return {};
  ClassInfo* type = new_class(a.m, *a.text(0), {external(a.m, "typing.NamedTuple", a.span)});
  for (size_t i = 0; i < fields.items.size(); ++i) {
    const size_t from_end = fields.items.size() - i;
    if (!fields.items[i].value.text()) return {};
    type->fields.push_back(
        {*fields.items[i].value.text(), from_end <= defaults.items.size()
                                            ? defaults.items[defaults.items.size() - from_end].value
                                            : Value()});
  }
  finish_record(a.m, *type);
  return {Kind::Class, type, a.span};
}

Value simple_namespace(const Args& a) {
  const Value result = new_instance(a.m, *new_class(a.m, "SimpleNamespace", {}), a.span);
  fill(a, *result.as<Instance>()->attributes, 0);
  return result;
}

constexpr Primitive kCollectionPrimitives[] = {
    {"list.append", add_item, Mode::Raw},
    {"list.extend", add_items, Mode::Raw},
    {"list.insert", insert, Mode::Raw},
    {"list.pop", pop_item, Mode::Raw},
    {"list.remove", remove_item, Mode::Raw},
    {"list.clear", rearrange, Mode::Raw},
    {"list.reverse", rearrange, Mode::Raw},
    {"list.sort", rearrange, Mode::Raw},
    {"list.index", find_item},
    {"list.count", count_items},
    {"list.copy", copy},
    {"set.add", add_item, Mode::Raw},
    {"set.update", add_items, Mode::Raw},
    {"set.remove", remove_item, Mode::Raw},
    {"set.discard", remove_item, Mode::Raw},
    {"set.clear", rearrange, Mode::Raw},
    {"set.copy", copy},
    {"set.union", combine_sets<Operator::BitOr>, Mode::Raw},
    {"set.intersection", combine_sets<Operator::BitAnd>, Mode::Raw},
    {"set.difference", combine_sets<Operator::Subtract>, Mode::Raw},
    {"set.symmetric_difference", combine_sets<Operator::BitXor>, Mode::Raw},
    {"set.issubset", compare_sets<Operator::LessEqual>},
    {"set.issuperset", compare_sets<Operator::GreaterEqual>},
    {"dict", make_dict, Mode::Raw},
    {"dict.fromkeys", from_keys, Mode::Raw},
    {"dict.get", on_dict<get>, Mode::Raw},
    {"dict.setdefault", on_dict<set_default>, Mode::Raw},
    {"dict.pop", on_dict<pop_key>, Mode::Raw},
    {"dict.update", on_dict<update_dict>, Mode::Raw},
    {"dict.clear", on_dict<clear_dict>, Mode::Raw},
    {"dict.keys", on_dict<view>},
    {"dict.values", on_dict<view>},
    {"dict.items", on_dict<view>},
    {"dict.copy", copy},
    {"collections.defaultdict", make_dict, Mode::Raw},
    {"collections.namedtuple", named_tuple},
    {"types.SimpleNamespace", simple_namespace, Mode::Raw},
};

}  // namespace

Primitives collection_primitives() { return kCollectionPrimitives; }

}  // namespace pipelint::python::eval
