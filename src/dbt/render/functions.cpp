#include "dbt/render/functions.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/limits.h"
#include "base/text.h"
#include "lang/jinja/library.h"
#include "lang/yaml/yaml.h"

namespace pipelint::dbt {
namespace {

using jinja::Call;
using jinja::Heap;
using Result = std::optional<jinja::Value>;
using Values = std::vector<jinja::Value>;

class Module : public jinja::Object {
 public:
  Module(Members members, Heap::Function call) : members_(std::move(members)), call_(std::move(call)) {}

  Result attribute(std::string_view name) override { return members_ ? members_(name) : std::nullopt; }
  Result call(const Call& call) override { return call_ ? call_(call) : std::nullopt; }

 private:
  Members members_;
  Heap::Function call_;
};

jinja::Value from_yaml_node(Heap& heap, const yaml::Node& node) {
  const Heap::Level level(heap);
  if (const auto text = node.as_string()) return heap.string(jinja::without_reserved(*text));
  if (const auto flag = node.as_bool()) return jinja::Value::of(*flag);
  if (const auto integer = node.as_integer()) return jinja::Value::of(*integer);
  if (node.kind == yaml::Kind::Float && node.as_float()) return jinja::Value::of(*node.as_float());
  if (!node.has_value()) return jinja::Value::none();
  if (node.is_scalar()) return heap.unknown("dates and very large numbers are not evaluated");
  const jinja::Value container = node.is_sequence() ? heap.list({}) : heap.dict();
  for (const yaml::Node* item : node.items) heap.append(container, from_yaml_node(heap, *item));
  for (const yaml::Entry& entry : node.entries) {
    const jinja::Value key = from_yaml_node(heap, *entry.key);
    heap.put(container, key, from_yaml_node(heap, *entry.value));
  }
  return container;
}

template <yaml::File (*kParse)(SourcePtr)>
Result load(Heap& heap, const Call& call) {
  const jinja::Value text = call.get(0, kParse == yaml::parse ? "value" : "string");
  if (!text.is_known_string()) return std::nullopt;
  heap.spend(text.bytes().size());
  const yaml::File file = kParse(decode_source("", std::string(text.bytes())));
  return file.ok() ? Result(from_yaml_node(heap, file.root())) : std::nullopt;
}

Result dump_json(Heap& heap, const Call& call) {
  return jinja::to_json(heap, call.get(0, "value"), call.get(2, "sort_keys").truth() == true);
}

Result to_set(Heap& heap, const Call& call) {
  return jinja::make_set(heap, jinja::items_of(heap, call.get(0, "value")));
}

Result nothing(Heap& heap, const Call& /*call*/) { return heap.string(""); }

Result zip(Heap& heap, const Call& call) {
  std::vector<Values> columns;
  size_t length = call.positional.empty() ? 0 : SIZE_MAX;
  for (const jinja::Value& argument : call.positional) {
    columns.push_back(jinja::items_of(heap, argument));
    if (jinja::has_gap(columns.back())) return heap.unknown_from(argument);
    length = std::min(length, columns.back().size());
  }
  Values rows(length);
  Values row(columns.size());
  for (size_t i = 0; i < length; ++i) {
    std::transform(columns.begin(), columns.end(), row.begin(),
                   [&](const Values& column) { return column[i]; });
    rows[i] = heap.list(row, jinja::Flavor::Tuple);
  }
  return heap.list(std::move(rows));
}

Result chain(Heap& heap, const Call& call) {
  const jinja::Value all = heap.list({});
  for (const jinja::Value& argument : call.positional) {
    for (const jinja::Value& item : jinja::items_of(heap, argument)) heap.append(all, item);
  }
  return all;
}

Result product(Heap& heap, const Call& call) {
  if (!call.keywords.empty()) return std::nullopt;
  Values rows{heap.list({}, jinja::Flavor::Tuple)};
  for (const jinja::Value& argument : call.positional) {
    const Values items = jinja::items_of(heap, argument);
    if (jinja::has_gap(items)) return heap.unknown_from(argument);
    if (rows.size() * items.size() > limits::kListItems) return heap.too_large("a list grows past its limit");
    Values longer;
    for (const jinja::Value& row : rows) {
      for (const jinja::Value& item : items) {
        longer.push_back(heap.list(row.contents().items, jinja::Flavor::Tuple));
        heap.append(longer.back(), item);
      }
    }
    rows = std::move(longer);
  }
  return heap.list(std::move(rows));
}

jinja::Value bound(Heap& heap, Result (*function)(Heap&, const Call&)) {
  return heap.function([&heap, function](const Call& call) { return function(heap, call); });
}

Result python_module(Heap& heap, std::string_view module) {
  if (module == "re")
    return make_module(heap, [&heap](std::string_view name) { return pattern_function(heap, name); });
  if (module != "itertools") return heap.unknown(fmt::format("`modules.{}` is not evaluated", module));
  return make_module(heap, [&heap](std::string_view name) -> Result {
    if (name != "chain" && name != "product") return std::nullopt;
    return bound(heap, name == "chain" ? chain : product);
  });
}

}  // namespace

jinja::Value make_module(Heap& heap, Members members, Heap::Function call) {
  return heap.object<Module>(std::move(members), std::move(call));
}

std::optional<jinja::Value> plain_function(Heap& heap, std::string_view name) {
  static const std::unordered_map<std::string_view, Result (*)(Heap&, const Call&)> functions{
      {"fromjson", load<yaml::parse_json>},
      {"fromyaml", load<yaml::parse>},
      {"tojson", dump_json},
      {"set", to_set},
      {"set_strict", to_set},
      {"zip", zip},
      {"zip_strict", zip},
      {"log", nothing},
      {"print", nothing}};
  if (const auto found = functions.find(name); found != functions.end()) return bound(heap, found->second);
  if (name != "modules") return std::nullopt;
  return make_module(heap, [&heap](std::string_view module) { return python_module(heap, module); });
}

}  // namespace pipelint::dbt
