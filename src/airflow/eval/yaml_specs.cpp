#include "airflow/eval/yaml_specs.h"

#include <fmt/core.h>

#include "airflow/eval/plain.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"
#include "lang/yaml/yaml.h"

namespace pipelint::airflow::eval {
namespace {

class SpecReader {
 public:
  SpecReader(Session& session, const SourceFile& source)
      : session_(session), in_(session.in()), source_(source) {}

  Keywords mapping(const yaml::Node& node) {
    Keywords spec;
    for (const yaml::Entry& entry : node.entries) {
      const Value value = convert(*entry.value);
      spec.listed.push_back({value, value.origin, *in_.string(entry.key->text, {}).text(), entry.key->span});
    }
    return spec;
  }

 private:
  // The tree keeps no tags, so the word before the value is looked at.
  bool is_tagged(const yaml::Node& node) const {
    std::string_view before = std::string_view(source_.text).substr(0, node.span.begin);
    while (!before.empty() && is_space(before.back())) before.remove_suffix(1);
    return before.substr(before.find_last_of(" \n[,") + 1).starts_with('!');
  }

  Value typed_object(const yaml::Node& node) {
    const std::string_view type = last_name(node["__type__"].text);
    if (type != "Asset" && type != "Dataset")
      return in_.unknown("an object that the YAML describes", node.span);
    Keywords keywords = mapping(node);
    keywords.remove("__type__");
    return session_.make<ExternalObject>(node.span, "airflow.sdk.Asset",
                                         Call{.span = node.span, .keywords = keywords.listed});
  }

  Value convert(const yaml::Node& node) {
    if (!session_.spend(1, node.span) || is_tagged(node)) return in_.unknown("a YAML tag", node.span);
    switch (node.kind) {
      case yaml::Kind::Null: return Value::none(node.span);
      case yaml::Kind::Boolean: return Value::boolean(*node.as_bool(), node.span);
      case yaml::Kind::String: return in_.string(node.text, node.span);
      case yaml::Kind::Sequence: {
        std::vector<Value> items;
        items.reserve(node.items.size());
        for (const yaml::Node* item : node.items) items.push_back(convert(*item));
        return in_.sequence(Kind::List, items, node.span);
      }
      case yaml::Kind::Mapping:
        return node.find("__type__") != nullptr ? typed_object(node) : mapping(node).to_dict(in_, node.span);
      default:
        return node.as_integer() ? Value::integer(*node.as_integer(), node.span)
                                 : in_.unknown("a YAML value", node.span);
    }
  }

  Session& session_;
  Interpreter& in_;
  const SourceFile& source_;
};

// A key that runs over two lines is refused at its colon, and is wrong where it starts.
std::vector<Label> line_above(const SourceFile& source, const SyntaxError& error) {
  const std::string_view text = source.text;
  const size_t line = text.rfind('\n', error.span.begin);
  const size_t end = line == std::string_view::npos ? line : text.find_last_not_of(" \n", line);
  if (!contains(error.message, "the line above") || end == std::string_view::npos) return {};
  return {{source.span(text.rfind('\n', end) + 1, end + 1), "this may lack its indentation"}};
}

}  // namespace

Keywords read_spec(Session& session, const SourcePtr& source, std::string_view tool) {
  const yaml::File file = yaml::parse_all(source);
  if (file.error) {
    session.report(Refusal::Cause::Yaml,
                   {.severity = Severity::Error,
                    .subject = std::string(paths::stem(source->id.path())),
                    .message = file.error->message,
                    .span = file.error->span,
                    .related = line_above(*source, *file.error),
                    .help = fmt::format("mend the YAML: {} builds no DAG from it", tool)});
  }
  if (!file.ok()) return {.open = true};
  return SpecReader(session, *source).mapping(file.root());
}

Keywords merged_specs(Session& session, const Keywords& strong, const Keywords& weak, size_t depth) {
  Keywords merged = strong.over(session.in(), weak);
  for (Argument& entry : merged.listed) {
    const Argument* other = strong.find(entry.name) != nullptr ? weak.find(entry.name) : nullptr;
    if (other == nullptr || !entry.value.is(Kind::Dict) || !other->value.is(Kind::Dict)) continue;
    if (depth >= limits::kScriptDepth) continue;
    entry.value = merged_specs(session, spec_in(session, strong, entry.name),
                               spec_in(session, weak, entry.name), depth + 1)
                      .to_dict(session.in(), entry.value.origin);
  }
  return merged;
}

Keywords spec_in(Session& session, const Keywords& spec, std::string_view name) {
  return Keywords::of_dict(session.in(), spec.value(session.in(), name));
}

void set_in_spec(Keywords& spec, std::string_view name, const Value& value) {
  const Argument* old = spec.find(name);
  spec.set({value, value.origin, name, old != nullptr ? old->name_span : value.origin});
}

std::optional<std::vector<Value>> names_in_spec(Session& session, const Keywords& spec,
                                                std::string_view name) {
  std::vector<Value> names;
  const Value list = spec.value(session.in(), name);
  if (is_missing(list)) return names;
  if (!list.is_sequence()) return std::nullopt;
  const python::Items items = session.in().items(list, list.origin);
  for (const python::Alternative& item : items.items) {
    if (!item.value.text()) return std::nullopt;
    names.push_back(item.value);
  }
  return items.is_exact() ? std::optional(names) : std::nullopt;
}

Value import_named(Session& session, const Value& name) {
  const std::string_view text = name.text().value_or("");
  const size_t dot = text.rfind('.');
  if (dot == std::string_view::npos) return session.in().unknown("a name that is not known", name.origin);
  // Without the statement that a fix would rewrite.
  if (text.starts_with("airflow.") && session.imported_spans.insert(name.origin).second)
    session.evidence.imports.push_back({{std::string(text.substr(0, dot)), name.origin},
                                        {std::string(text.substr(dot + 1)), name.origin},
                                        false,
                                        false,
                                        true});
  return session.in().import(text.substr(0, dot), text.substr(dot + 1), name.origin);
}

Keywords only_keywords_of(const Session& session, Keywords spec, std::string_view class_name) {
  const NameTable& accepted = catalog().signature(class_name)->accepted;
  std::erase_if(spec.listed, [&](const Argument& argument) {
    return (releases_with(accepted, argument.name) & session.version().candidates()) == 0;
  });
  return spec;
}

Node* make_from_spec(DagObject& dag, const Value& operator_class, const Keywords& spec, Span span) {
  const Value made = dag.session.in().call(
      operator_class,
      {.span = span, .callee = operator_class.origin, .keywords = spec.listed, .more_keywords = spec.open});
  auto* node = made.host<Node>();
  if (node == nullptr) dag.session.lose_tasks(&dag, span, "the operator of this task cannot be followed");
  return node;
}

}  // namespace pipelint::airflow::eval
