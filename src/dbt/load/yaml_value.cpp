#include "dbt/load/yaml_value.h"

#include <fmt/core.h>

#include "base/limits.h"
#include "base/text.h"
#include "dbt/render/blocks.h"

namespace pipelint::dbt {
namespace {

// Whether the tree, with its aliases expanded, is within the budget. Long text counts as many nodes,
// and so does a very wide mapping, whose keys are searched one by one.
bool fits(const yaml::Node& node, size_t& budget) {
  const size_t cost = 1 + node.text.size() / 64 + node.entries.size() * node.entries.size() / 256;
  if (cost > budget) return false;
  budget -= cost;
  for (const yaml::Node* item : node.items) {
    if (!fits(*item, budget)) return false;
  }
  for (const yaml::Entry& entry : node.entries) {
    if (!fits(*entry.key, budget) || !fits(*entry.value, budget)) return false;
  }
  return true;
}

yaml::File parse_for_dbt(const SourcePtr& source) {
  if (!source) return {};
  yaml::File file = yaml::parse_trimmed(source);
  if (auto error = encoding_error(*source)) {
    file.documents.clear();
    file.error = std::move(error);
  }
  size_t budget = limits::kDbtAliasedNodes + source->text.size();
  if (!fits(file.root(), budget)) {
    file.documents.clear();
    file.unseen = Unseen{{source->id}, "it is too large to follow, with its aliases expanded"};
  }
  return file;
}

// As Python prints it.
std::string number_text(const yaml::Node& node) {
  if (const auto integer = node.as_integer()) return std::to_string(*integer);
  const auto real = node.as_float();
  if (!real) return std::string(node.text);
  const std::string text = fmt::format("{}", *real);
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

template <class ReadItem, class ReadEntry>
Value convert(const yaml::Node& node, const ReadItem& read_item, const ReadEntry& read_entry) {
  switch (node.kind) {
    case yaml::Kind::Missing:
    case yaml::Kind::Null: return Value::null(node.span);
    case yaml::Kind::Boolean: return Value::boolean(*node.as_bool(), node.span);
    case yaml::Kind::Integer:
    case yaml::Kind::Float: return Value::number(number_text(node), node.span);
    case yaml::Kind::Timestamp:
    case yaml::Kind::String: return Value::string(std::string(node.text), node.span);
    case yaml::Kind::Sequence:
    case yaml::Kind::Mapping: break;
  }
  Value value = node.is_mapping() ? Value::mapping(node.span) : Value::list({}, node.span);
  value.items.reserve(node.items.size());
  value.entries.reserve(node.entries.size());
  for (const yaml::Node* item : node.items) value.items.push_back(read_item(*item));
  for (const yaml::Entry& entry : node.entries) value.add(key_of(entry), read_entry(entry));
  return value;
}

bool is_rendered_later(std::string_view key) {
  while (key.starts_with('+') || key.starts_with(' ')) key.remove_prefix(1);
  return is_one_of(key, {"pre-hook", "post-hook", "pre_hook", "post_hook", "loaded_at_query", "description"});
}

}  // namespace

std::shared_ptr<const yaml::File> read_yaml(Inputs& inputs, const std::string& path) {
  return inputs.unit<yaml::File>("dbt:" + path, [&](Inputs& own) { return parse_for_dbt(own.read(path)); });
}

Value raw_value(const yaml::Node& node) {
  return convert(node, raw_value, [](const yaml::Entry& entry) { return raw_value(*entry.value); });
}

bool has_jinja(std::string_view text) {
  for (size_t at = text.find('{'); at != std::string_view::npos && at + 1 < text.size();
       at = text.find('{', at + 1)) {
    if (text[at + 1] == '{' || text[at + 1] == '%' || text[at + 1] == '#') return true;
  }
  return false;
}

Value ValueReader::read(const yaml::Node& node) {
  if (node.is_string() && has_jinja(node.text)) return render(node, StringPlace::Setting).value;
  const auto read_part = [&](const auto& part) { return read(part); };
  return convert(node, read_part, read_part);
}

Value ValueReader::read(const yaml::Entry& entry) {
  return is_rendered_later(entry.key->text) ? raw_value(*entry.value) : read(*entry.value);
}

std::optional<Located<std::string>> ValueReader::read_name(const yaml::Node& node) {
  if (!node.is_scalar()) return std::nullopt;
  Value value = read(node);
  if (!value.is_string() && value.kind != Value::Kind::Number) return std::nullopt;
  return Located<std::string>{std::move(value.text), yaml::content_span(node)};
}

std::optional<Located<std::string>> ValueReader::read_default_name(const yaml::Node& node) {
  if (auto name = read_name(node); name || !node.is_string()) return name;
  // A var() of a name that no var has gives its default too.
  const std::string text = replace_all(node.text, "env_var(", "var('environment ' ~ ");
  Value value = render_string(context_, text, node.span, StringPlace::Setting, unit_).value;
  if (!value.is_string()) return std::nullopt;
  return Located<std::string>{std::move(value.text), yaml::content_span(node)};
}

RenderedString ValueReader::render(const yaml::Node& scalar, StringPlace place) {
  RenderedString rendered = render_string(context_, scalar.text, scalar.span, place, unit_);
  if (rendered.jinja_error) jinja_errors.push_back(*rendered.jinja_error);
  faults.append(rendered.faults);
  return rendered;
}

}  // namespace pipelint::dbt
