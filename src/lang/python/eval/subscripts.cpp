#include <fmt/core.h>

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "lang/python/eval/faults.h"

namespace pipelint::python::eval {
namespace {

struct Stride {
  int64_t start = 0;
  int64_t stop = 0;
  int64_t step = 1;

  template <class T>
  std::vector<T> pick(const std::vector<T>& all) const {
    std::vector<T> picked;
    for (int64_t i = start; step > 0 ? i < stop : i > stop; i += step)
      picked.push_back(all[static_cast<size_t>(i)]);
    return picked;
  }
};

const Call* slice_bounds(const Value& index) {
  const auto* slice = index.as<Handle>();
  return slice != nullptr && slice->type == "slice" ? &slice->call : nullptr;
}

std::optional<Stride> stride_of(const Call& bounds, size_t size) {
  const auto bound = [&](size_t i) { return bounds.positional[i].value; };
  for (size_t i = 0; i < 3; ++i) {
    if (!bound(i).is(Kind::None) && !bound(i).as_int()) return std::nullopt;
  }
  const auto length = static_cast<int64_t>(size);
  const int64_t step = std::clamp(bound(2).as_int().value_or(1), -length - 1, length + 1);
  if (step == 0) return std::nullopt;
  const int64_t low = step > 0 ? 0 : -1;
  const int64_t high = step > 0 ? length : length - 1;
  const auto place = [&](size_t i, int64_t omitted) {
    const std::optional<int64_t> given = bound(i).as_int();
    return given ? std::clamp(*given < 0 ? *given + length : *given, low, high) : omitted;
  };
  return Stride{place(0, step > 0 ? low : high), place(1, step > 0 ? high : low), step};
}

std::optional<size_t> position_of(int64_t index, size_t size) {
  const auto length = static_cast<int64_t>(size);
  if (index < -length || index >= length) return std::nullopt;
  return static_cast<size_t>(index < 0 ? index + length : index);
}

Value out_of_range(Machine& m, const Value& sequence, const Value& index, size_t size, Span span) {
  if (!m.found_no_files)
    report_operation(
        m, {sequence},
        fmt::format("the index {} is out of range, as the `{}` has {}", *index.as_int(), type_name(sequence),
                    count_of(size, sequence.is(Kind::Str) ? "character" : "item")),
        "check what is put into it before this line", span);
  return m.fail("IndexError", "an index that is out of range", span);
}

Value missing_key(Machine& m, const Value& owner, const Value& key, Span span) {
  const Dict& dict = *owner.native().as<Dict>();
  std::vector<std::string> keys;
  for (const DictEntry& entry : m.is_sure() ? dict.entries : std::vector<DictEntry>()) {
    if (entry.key.text()) keys.emplace_back(*entry.key.text());
  }
  if (const auto shown = key.is_known() && owner.is(Kind::Dict) && !m.found_no_files
                             ? to_repr(m, key, span).text()
                             : std::nullopt) {
    report_operation(m, {owner}, fmt::format("the `dict` has no key `{}`", key.text().value_or(*shown)),
                     did_you_mean(key.text().value_or(""), keys).value_or("add the key, or use `.get(...)`"),
                     span);
  }
  return m.fail("KeyError", "a key that is missing", span);
}

void check_subscript(Machine& m, const Value& object, const Value& index, Span span) {
  const bool has_positions = object.is(Kind::List) || object.is(Kind::Tuple) || object.is(Kind::Str);
  if (has_positions && is_plain_data(index) && !index.as_int()) {
    report_operation(m, {object, index},
                     fmt::format("{} cannot be indexed by {}", describe_type(object), describe_type(index)),
                     "give a position; or a comma may be missing before the bracket", span);
  } else if ((is_plain_data(object) && !has_positions && !object.is(Kind::Dict)) ||
             object.is(Kind::Function)) {
    report_operation(m, {object}, fmt::format("{} cannot be indexed", describe_type(object)),
                     "only a list, tuple, string or dict has items to look up", span);
  }
}

Value text_item(Machine& m, std::string_view text, const Value& index, Span span) {
  if (!m.step(span, text.size() / 8)) return {};
  const std::vector<std::string_view> all = characters(text);
  if (const Call* bounds = slice_bounds(index)) {
    const std::optional<Stride> stride = stride_of(*bounds, all.size());
    if (!stride) return {};
    std::string result;
    for (const std::string_view character : stride->pick(all)) result += character;
    return m.string(result, span);
  }
  if (!index.as_int()) return {};
  const std::optional<size_t> position = position_of(*index.as_int(), all.size());
  return position ? Value::borrowed(all[*position], span)
                  : out_of_range(m, Value::borrowed(text), index, all.size(), span);
}

Value sequence_item(Machine& m, const Value& sequence, const Value& index, Span span) {
  const Sequence& list = *sequence.as<Sequence>();
  if (index.as_int() && settled(m, sequence) != nullptr) {
    if (const auto position = position_of(*index.as_int(), list.items.size()))
      return m.narrow(Value(list.items[*position].value));
  }
  const Call* bounds = slice_bounds(index);
  const Value item = with_exact(m, m.items(sequence, span), [&](const std::vector<Value>& all) {
    if (bounds != nullptr) {
      const std::optional<Stride> stride = stride_of(*bounds, all.size());
      return stride ? m.sequence(sequence.kind(), stride->pick(all), span) : Value();
    }
    if (!index.as_int()) return Value();
    const std::optional<size_t> position = position_of(*index.as_int(), all.size());
    return position ? all[*position] : out_of_range(m, sequence, index, all.size(), span);
  });
  return m.or_else(item, [&] {
    for (const Alternative& lost : std::vector<Alternative>(list.items)) m.escape(lost.value, span);
    return m.derived(list.complete ? index : list.gap, span);
  });
}

Value dict_item(Machine& m, const Value& owner, const Value& key, Span span) {
  Dict& dict = *owner.native().as<Dict>();
  const Value found = lookup(m, dict, key, span);
  if (dict.default_factory.is_known()) {
    return m.or_else(found, [&] {
      const Value made = call_with(m, dict.default_factory, {}, span);
      set_key(m, dict, key, made);
      return made;
    });
  }
  if (m.in_try() || !found.is(Kind::Choice))
    return m.or_else(found, [&] { return missing_key(m, owner, key, span); });
  // The paths that lack the key would end here.
  std::vector<Alternative> present = found.as<Choice>()->alternatives;
  std::erase_if(present, [](const Alternative& alternative) { return alternative.value.is(Kind::Absent); });
  return m.merge(present, span);
}

Value single_item(Machine& m, const Value& object, const Value& index, Span span) {
  if (const Value method = special_method(m, object, "__getitem__"); !method.is(Kind::Absent))
    return call_with(m, method, {index}, span);
  check_subscript(m, object, index, span);
  const Value value = object.native();
  if (const auto text = value.text()) return text_item(m, *text, index, span);
  if (value.is_sequence()) return sequence_item(m, value, index, span);
  if (value.is(Kind::Dict)) return dict_item(m, object, index, span);
  if (auto* host = value.as<HostObject>()) return host->subscript(m, index, span).value_or(Value());
  if (const auto* type = value.as<ClassInfo>()) {
    if (type->flavor != ClassInfo::Flavor::Enum) return value;  // a generic class
    return index.text() ? type->attributes->find(*index.text()) : Value();
  }
  if (value.as<Handle>() != nullptr)
    return call_with(m, m.attribute(value, "__getitem__", span), {index}, span);
  return value.as<Builtin>() != nullptr ? value : Value();
}

void set_list_item(Machine& m, Sequence& list, const Value& object, const Value& index, const Value& value,
                   Span span) {
  const Value done = with_exact(m, m.items(object, span), [&](std::vector<Value> all) {
    const Call* bounds = slice_bounds(index);
    const std::optional<size_t> position =
        index.as_int() ? position_of(*index.as_int(), all.size()) : std::nullopt;
    std::optional<Stride> stride = bounds != nullptr ? stride_of(*bounds, all.size()) : std::nullopt;
    if (position) stride = {static_cast<int64_t>(*position), static_cast<int64_t>(*position) + 1};
    if (!stride || stride->step != 1) return Value();
    const Items inserted = value.is(Kind::Absent) ? Items()
                           : position             ? Items{{{value, {}}}}
                                                  : m.items(value, span);
    if (!inserted.is_exact() || all.size() + inserted.items.size() > limits::kListItems) return Value();
    auto at = all.erase(all.begin() + stride->start, all.begin() + std::max(stride->start, stride->stop));
    std::vector<Value> rest(at, all.end());
    all.erase(at, all.end());
    for (const Alternative& item : inserted.items) all.push_back(item.value);
    all.insert(all.end(), rest.begin(), rest.end());
    replace_items(m, list, all);
    return Value::none();
  });
  m.or_else(done, [&] {
    m.escape(object, span);
    m.escape(value, span);
    replace_items(m, list, {});
    return Value();
  });
}

}  // namespace

Value new_slice(Machine& m, const std::vector<Value>& bounds, Span span) {
  const Value slice = m.handle("slice", {}, span);
  slice.as<Handle>()->call = make_call(bounds, span);
  return slice;
}

Value get_item(Machine& m, const Value& object, const Value& index, Span span) {
  return m.split(object, [&](const Value& container) {
    return m.split(index, [&](const Value& key) {
      const Value item = single_item(m, container, key, span);
      if (item.is(Kind::Absent) || item.is_unknown()) m.may_raise(span);
      return item.is(Kind::Absent) ? m.derived(container.is_unknown() ? container : key, span) : item;
    });
  });
}

void set_item(Machine& m, const Value& object, const Value& index, const Value& value, Span span) {
  m.split(object, [&](const Value& container) {
    const bool deletes = value.is(Kind::Absent);
    const Value method = special_method(m, container, deletes ? "__delitem__" : "__setitem__");
    const Value inside = container.native();
    if (!method.is(Kind::Absent))
      return call_with(m, method, deletes ? std::vector{index} : std::vector{index, value}, span);
    if (auto* dict = inside.as<Dict>()) {
      set_key(m, *dict, index, value);
    } else if (inside.is(Kind::List)) {
      set_list_item(m, *inside.as<Sequence>(), inside, index, value, span);
    } else {
      m.escape(value, span);
    }
    return Value();
  });
}

}  // namespace pipelint::python::eval
