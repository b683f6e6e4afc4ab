#include <fmt/core.h>

#include "base/text.h"
#include "dbt/columns/columns.h"
#include "dbt/model.h"
#include "lang/yaml/yaml.h"
#include "lsp/navigation/navigation.h"
#include "lsp/navigation/symbols.h"
#include "lsp/protocol/outbox.h"
#include "report/markdown_text.h"

namespace pipelint::lsp {
namespace {

constexpr size_t kMostSymbols = 5;
constexpr size_t kMostColumns = 200;
constexpr size_t kMostReasons = 5;

// Builds Markdown or plain text. Names and descriptions come from the repository, so they are never markup.
class Card {
 public:
  explicit Card(bool is_markdown) : is_markdown_(is_markdown) {}

  std::string code(std::string_view name) const {
    return is_markdown_ ? report::markdown_code(name) : std::string(name);
  }
  std::string prose(std::string_view words) const {
    return is_markdown_ ? report::markdown_message(words) : std::string(words);
  }

  void add_paragraph(std::string_view paragraph) {
    text_.append(text_.empty() ? "" : "\n\n").append(paragraph);
  }
  void add_item(std::string_view item) { text_.append("\n- ").append(item); }

  std::string as_hover(Span span, Locator& locator) const {
    if (text_.empty()) return "null";
    JsonWriter json = new_json();
    json.begin_object().key("contents").begin_object();
    json.key("kind").string(is_markdown_ ? "markdown" : "plaintext").key("value").string(text_).end_object();
    locator.write_range(json.key("range"), span);
    return json.end_object().finish();
  }

 private:
  bool is_markdown_;
  std::string text_;
};

using Tests = std::vector<const dbt::Test*>;

// An empty column stands for the table as a whole.
std::vector<std::string> test_names(const Tests& tests, std::string_view column, const Card& card) {
  std::vector<std::string> names;
  for (const dbt::Test* test : tests) {
    if (test->enabled == dbt::Enabled::No || !equals_ignoring_case(test->entry->column.value, column))
      continue;
    std::string name = card.code(test->entry->name);
    if (const dbt::Ref* to = test->to(); to != nullptr && to->call->is_known)
      name += " to " + card.code(to->call->name);
    names.push_back(std::move(name));
  }
  return names;
}

void add_columns(Card& card, std::string_view heading, const std::vector<std::string>& columns,
                 const Tests& tests) {
  if (!columns.empty()) card.add_paragraph(heading);
  for (size_t index = 0; index < std::min(columns.size(), kMostColumns); ++index) {
    const std::vector<std::string> names = test_names(tests, columns[index], card);
    card.add_item(card.code(columns[index]) + (names.empty() ? "" : ": " + join(names, ", ")));
  }
  if (columns.size() > kMostColumns) card.add_item(fmt::format("and {} more", columns.size() - kMostColumns));
}

void add_table_tests(Card& card, const Tests& tests) {
  const std::vector<std::string> names = test_names(tests, "", card);
  if (!names.empty()) card.add_paragraph("Tests of the whole table: " + join(names, ", "));
}

void add_description(Card& card, const dbt::Entry* entry) {
  if (entry == nullptr || entry->yaml == nullptr) return;
  const std::string_view description = trim((*entry->yaml)["description"].as_string().value_or(""));
  if (description.empty() || contains(description, "{{")) return;
  card.add_paragraph(card.prose(replace_all(description.substr(0, description.find("\n\n")), "\n", " ")));
}

std::vector<std::string> reasons_for_gaps(const dbt::Node& node) {
  if (node.enabled == dbt::Enabled::No) return {"it is disabled"};
  std::vector<std::string> reasons;
  if (node.file) {
    for (const auto& error : {node.file->jinja_error, node.file->python_error}) {
      if (error) return {"its file has a syntax error: " + error->message};
    }
  }
  for (const Unseen& place : node.project->unseen) {
    if (place.span.file == node.span.file && reasons.size() < kMostReasons &&
        !has_item(reasons, place.reason))
      reasons.push_back(place.reason);
  }
  if (!reasons.empty() || (node.columns && node.columns->complete())) return reasons;
  return {node.is_python ? "a Python model's columns are known only when it runs"
                         : "not all its columns can be derived from its file"};
}

std::string summary_of(const dbt::Node& node) {
  std::string summary(dbt::kind_name(node.kind));
  if (node.kind == dbt::NodeKind::Model)
    summary += fmt::format(", materialized as {}", dbt::materialization(node).value_or("something unknown"));
  if (dbt::has_enforced_contract(node).value_or(false)) summary += ", with an enforced contract";
  return summary;
}

void add_node(Card& card, const dbt::Node& node) {
  card.add_paragraph(fmt::format("{}: {}", card.code(dbt::display_name(node)), card.prose(summary_of(node))));
  add_description(card, node.entry);
  const std::vector<std::string> reasons = reasons_for_gaps(node);
  if (!reasons.empty()) card.add_paragraph("Not fully analysed:");
  for (const std::string& reason : reasons) card.add_item(card.prose(reason));

  std::vector<std::string> derived;
  std::vector<std::string> only_listed;
  if (node.columns) {
    for (const sql::Column& column : node.columns->list()) derived.push_back(column.name);
  }
  for (const dbt::ColumnEntry* entry : node.column_entries) {
    if (!has_item(derived, to_lower(entry->name.value))) only_listed.push_back(entry->name.value);
  }
  const bool is_complete = node.columns && node.columns->complete();
  add_columns(card, is_complete ? "Columns:" : "Columns, as far as they are known:", derived, node.tests);
  add_columns(card, is_complete ? "Listed in YAML, but not produced:" : "Listed in YAML:", only_listed,
              node.tests);
  add_table_tests(card, node.tests);
}

void add_source(Card& card, const dbt::Source& source) {
  card.add_paragraph(card.code(source.source_name() + "." + source.name()) + ": source table");
  add_description(card, source.entry);
  std::vector<std::string> columns;
  columns.reserve(source.entry->columns.size());
  for (const dbt::ColumnEntry& column : source.entry->columns) columns.push_back(column.name.value);
  add_columns(card, "Listed in YAML:", columns, source.tests);
  add_table_tests(card, source.tests);
}

// A model's own file has no name to point at, so its first line stands for it.
std::vector<Symbol> own_model(const dbt::Repository& repository, const SourceFile& file, size_t offset) {
  const size_t end = std::min(file.text.find('\n', file.text.find_first_not_of('\n')), file.text.size());
  const dbt::Project* project = project_of(repository, file.id);
  if (project == nullptr || offset > end) return {};
  for (const dbt::Node& node : project->nodes) {
    if (node.span.file == file.id && node.span.end == 0) return {{file.span(0, end), node.span, &node}};
  }
  return {};
}

}  // namespace

std::string hover(FileId file, const Json& params, Locator& locator) {
  const Analysis& analysis = *locator.workspace().analysis();
  const uint32_t offset = locator.offset(file, params["position"]);
  std::vector<Symbol> symbols = symbols_at(*analysis.pipeline.dbt, locator.source(file), offset);
  if (symbols.empty()) symbols = own_model(*analysis.pipeline.dbt, locator.source(file), offset);
  symbols.resize(std::min(symbols.size(), kMostSymbols));

  Card card(locator.editor().client().can_show_markdown);
  Span span;
  for (const Symbol& symbol : symbols) {
    if (symbol.node != nullptr) add_node(card, *symbol.node);
    if (symbol.source != nullptr) add_source(card, *symbol.source);
    if (symbol.node != nullptr || symbol.source != nullptr) span = symbol.mention;
  }
  for (const Unseen& place : analysis.unseen) {
    if (span || !place.span.contains({file, offset, offset})) continue;
    card.add_paragraph("pipelint cannot see past this: " + card.prose(place.reason));
    span = place.span;
  }
  return card.as_hover(span, locator);
}

}  // namespace pipelint::lsp
