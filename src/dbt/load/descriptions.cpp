#include "dbt/load/descriptions.h"

#include "base/text.h"

namespace pipelint::dbt {
namespace {

// The call in `{{ doc('name') }}` or `{{ doc('package', 'name') }}`, given what lies between the braces.
std::optional<std::vector<std::string_view>> doc_arguments(std::string_view expression) {
  expression = trim(expression);
  if (!expression.starts_with("doc") || !expression.ends_with(')')) return std::nullopt;
  expression = trim(expression.substr(3, expression.size() - 4));
  if (!expression.starts_with('(')) return std::nullopt;
  std::vector<std::string_view> arguments = split(expression.substr(1), ',');
  for (std::string_view& argument : arguments) {
    argument = trim(argument);
    if (argument.size() < 3 || argument.front() != argument.back()) return std::nullopt;
    if (argument.front() != '\'' && argument.front() != '"') return std::nullopt;
    argument = argument.substr(1, argument.size() - 2);
    if (!std::all_of(argument.begin(), argument.end(), is_word_char)) return std::nullopt;
  }
  return arguments.size() <= 2 ? std::optional(std::move(arguments)) : std::nullopt;
}

// Nothing when the text has Jinja of any other kind, which might put a call out of reach.
std::optional<std::vector<DocCall>> plain_doc_calls(const SourceFile& source, const yaml::Node& description) {
  const std::string_view text = description.text;
  if (contains(text, "{%") || contains(text, "{#")) return std::nullopt;
  std::vector<DocCall> calls;
  for (size_t open = text.find("{{"); open != std::string_view::npos; open = text.find("{{", open + 2)) {
    const size_t close = text.find("}}", open);
    if (close == std::string_view::npos) return std::nullopt;
    const auto arguments = doc_arguments(text.substr(open + 2, close - open - 2));
    if (!arguments) return std::nullopt;
    const std::string_view name = arguments->back();
    const auto at = static_cast<size_t>(name.data() - text.data());
    calls.push_back({std::string(arguments->size() == 2 ? arguments->front() : ""), std::string(name),
                     yaml::span_in_scalar(source, description, at, at + name.size())});
  }
  return calls;
}

}  // namespace

void read_description(const RenderContext& context, const SourceFile& source, const yaml::Node& description,
                      Entry& entry) {
  if (!description.is_string() || !has_jinja(description.text)) return;
  if (const auto calls = plain_doc_calls(source, description)) {
    entry.doc_calls.insert(entry.doc_calls.end(), calls->begin(), calls->end());
  } else if (auto error = render_string(context, description.text, description.span, StringPlace::Setting)
                              .jinja_error) {
    entry.description_errors.push_back(std::move(*error));
  }
}

}  // namespace pipelint::dbt
