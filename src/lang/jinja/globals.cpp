#include "base/limits.h"
#include "lang/jinja/library.h"

namespace pipelint::jinja {
namespace {

std::optional<Value> range(Heap& heap, const Call& call) {
  const std::vector<Value>& bounds = call.positional;
  for (const Value& bound : bounds) {
    if (!bound.is_integer()) return heap.unknown_from(bound);
  }
  const int64_t step = bounds.size() > 2 ? bounds[2].integer : 1;
  if (bounds.empty() || step == 0) return std::nullopt;
  const int64_t stop = bounds[bounds.size() > 1 ? 1 : 0].integer;
  int64_t at = bounds.size() > 1 ? bounds[0].integer : 0;
  if ((static_cast<double>(stop) - static_cast<double>(at)) / static_cast<double>(step) >
      limits::kListItems) {
    return heap.too_large("a list grows past its limit");
  }
  std::vector<Value> items;
  while (step > 0 ? at < stop : at > stop) {
    items.push_back(Value::of(at));
    if (__builtin_add_overflow(at, step, &at)) break;
  }
  return heap.list(std::move(items));
}

Value filled(Heap& heap, Flavor flavor, const Call& call) {
  const Value dict = heap.dict(flavor);
  update_dict(heap, dict, call);
  return dict;
}

// Its state is kept in a namespace, so that unknown conditions merge it like any other.
Value joiner(Heap& heap, const Call& call) {
  const Value separator = call.get(0, "sep").is_missing() ? heap.string(", ") : call.get(0, "sep");
  const Value state = heap.dict(Flavor::Namespace);
  heap.put(state, Value::none(), heap.string(""));
  return heap.function([&heap, state, separator](const Call&) {
    const Value due = heap.lookup(state, Value::none());
    heap.put(state, Value::none(), separator);
    return due;
  });
}

Value cycler(Heap& heap, const Call& call) {
  const Value items = heap.list(call.positional);
  const Value state = heap.dict(Flavor::Namespace);
  const auto move_to = [&heap, state, items](Value position) {
    heap.put(state, heap.string("pos"), position);
    heap.put(state, heap.string("current"), get_item(heap, items, position));
    return Value::none();
  };
  move_to(Value::of(int64_t{0}));
  heap.put(state, heap.string("reset"),
           heap.function([move_to](const Call&) { return move_to(Value::of(int64_t{0})); }));
  heap.put(state, heap.string("next"), heap.function([&heap, state, items, move_to](const Call&) {
    const Value position = heap.lookup(state, heap.string("pos"));
    const Value following = calculate(heap, Operator::Add, position, Value::of(int64_t{1}));
    move_to(calculate(heap, Operator::Modulo, following, length_of(heap, items)));
    return get_item(heap, items, position);
  }));
  return state;
}

}  // namespace

std::optional<Value> global_function(Heap& heap, std::string_view name) {
  if (name == "range") return heap.function([&heap](const Call& call) { return range(heap, call); });
  if (name == "joiner") return heap.function([&heap](const Call& call) { return joiner(heap, call); });
  if (name == "cycler") return heap.function([&heap](const Call& call) { return cycler(heap, call); });
  if (name == "lipsum") return heap.unknown("`lipsum` gives random text");
  if (name != "dict" && name != "namespace") return std::nullopt;
  const Flavor flavor = name == "dict" ? Flavor::Dict : Flavor::Namespace;
  return heap.function([&heap, flavor](const Call& call) { return filled(heap, flavor, call); });
}

}  // namespace pipelint::jinja
