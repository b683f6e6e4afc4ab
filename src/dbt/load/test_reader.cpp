#include "dbt/load/test_reader.h"

#include <fmt/core.h>

#include <map>

#include "base/text.h"

namespace pipelint::dbt {
namespace {

bool is_config_key(std::string_view key) {
  return is_one_of(
      key, {"severity", "tags", "enabled", "where", "limit", "warn_if", "error_if", "fail_calc",
            "store_failures", "store_failures_as", "sql_header", "meta", "database", "schema", "alias"});
}

// As Python's str() gives it, or near enough for a name in which punctuation becomes "_".
std::string python_text(const Value& value) {
  if (value.is_null()) return "None";
  if (value.kind == Value::Kind::Boolean) return value.text == "true" ? "True" : "False";
  if (!value.is_list() && !value.is_mapping()) return value.text;
  std::string text = "[";
  for (const Value& item : value.items) text += python_text(item) + ",";
  for (const Value::Entry& entry : value.entries) text += entry.name + ":" + python_text(entry.value) + ",";
  return text + "]";
}

std::string as_name_part(std::string_view text) {
  std::string part;
  for (size_t at = 0; at < text.size(); ++at) {
    if (is_word_char(text[at])) {
      part += text[at];
    } else if (at == 0 || is_word_char(text[at - 1])) {
      part += '_';
    }
  }
  return part;
}

class TestReader {
 public:
  TestReader(ValueReader& reader, const SourceFile& source, const ColumnEntry* column, bool nests_arguments)
      : reader_(reader), source_(source), column_(column), nests_arguments_(nests_arguments) {}

  TestEntry read(const yaml::Node& item) && {
    test_.yaml = &item;
    test_.span = item.span;
    test_.arguments = Value::mapping(item.span);
    test_.config = Value::mapping(item.span);
    if (column_ != nullptr) test_.column = column_->name;
    if (item.is_string()) {
      read_name(item);
    } else if (item.is_mapping() && !item.entries.empty()) {
      read_mapping(item);
    } else {
      refuse(item.span, fmt::format("a test is a name or a mapping with one key, and this is {}",
                                    item.is_mapping() ? "an empty mapping" : yaml::describe(item.kind)));
    }
    name_by_arguments();
    return std::move(test_);
  }

 private:
  void refuse(Span span, std::string message) {
    if (!test_.fault) test_.fault = Label{span, std::move(message)};
  }

  // dbt reads as much of the text as is a name, and drops the rest.
  void read_name(const yaml::Node& node) {
    test_.span = yaml::content_span(node);
    const auto word = [](std::string_view text) {
      const auto* const end = std::find_if_not(text.begin(), text.end(), is_word_char);
      return text.empty() || is_digit(text.front()) ? std::string_view() : text.substr(0, end - text.begin());
    };
    const std::string_view first = node.is_string() ? word(node.text) : "";
    const std::string_view rest = node.text.substr(first.size());
    const std::string_view second = rest.starts_with('.') ? word(rest.substr(1)) : "";
    if (node.text.empty()) return refuse(node.span, "this test has no name");
    if (first.empty()) return refuse(node.span, fmt::format("`{}` is not a test's name", node.text));
    test_.name = second.empty() ? first : second;
    if (!second.empty() && first != "dbt") test_.package = first;
  }

  void read_mapping(const yaml::Node& item) {
    if (const yaml::Node& name = item["test_name"]) {
      read_name(name);
      return read_body(item);
    }
    const yaml::Entry& first = item.entries.front();
    read_name(*first.key);
    if (item.entries.size() > 1) {
      const yaml::Node& second = *item.entries[1].key;
      refuse(second.span,
             fmt::format("`{}` stands beside the test `{}`, not under it", second.text, first.key->text));
    } else if (first.value->is_null()) {
      refuse(first.key->span, fmt::format("the test `{}` has a colon and nothing under it", first.key->text));
    } else if (!first.value->is_mapping()) {
      refuse(first.value->written_span(), fmt::format("the arguments of `{}` must be a mapping, not {}",
                                                      first.key->text, yaml::describe(first.value->kind)));
    }
    read_body(*first.value);
  }

  void read_body(const yaml::Node& body) {
    std::vector<const yaml::Entry*> entries;
    const yaml::Node& nested = nests_arguments_ ? body["arguments"] : yaml::kMissingNode;
    for (const yaml::Entry& entry : body.entries) {
      const std::string_view key = entry.key->text;
      const bool is_replaced = nested.find(key) != nullptr || (key == "column_name" && column_ != nullptr);
      if ((key != "arguments" || !nests_arguments_) && key != "test_name" && !is_replaced)
        entries.push_back(&entry);
    }
    for (const yaml::Entry& entry : nested.entries) entries.push_back(&entry);
    const yaml::Node& config = nested["config"] ? nested["config"] : body["config"];
    if (config && !config.is_mapping()) {
      refuse(config.written_span(),
             fmt::format("a test's `config` must be a mapping, not {}", yaml::describe(config.kind)));
    }
    for (const yaml::Entry* entry : entries) read_key(*entry, config);
    for (const yaml::Entry& entry : config.entries) test_.config.set(key_of(entry), reader_.read(entry));
  }

  void read_key(const yaml::Entry& entry, const yaml::Node& config) {
    const std::string_view key = entry.key->text;
    if (key == "config" || key == "description") return;
    if (key == "name") {
      test_.label = entry.value->text;
    } else if (key == "model") {
      refuse(entry.key->span, "`model` is an argument that dbt gives every test, and cannot be set");
    } else if (is_config_key(key)) {
      read_old_config(entry, config);
    } else {
      read_argument(entry);
    }
  }

  // Beside a `config`, dbt loses a value that is false or empty.
  void read_old_config(const yaml::Entry& entry, const yaml::Node& config) {
    if (config && raw_value(*entry.value).truth() == false) return;
    if (config[entry.key->text]) {
      refuse(entry.key->span, fmt::format("`{}` is set both here and under `config`", entry.key->text));
    }
    test_.config.set(key_of(entry), reader_.read(entry));
  }

  void read_argument(const yaml::Entry& entry) {
    const yaml::Node& node = *entry.value;
    written_[entry.key->text] = raw_value(node);
    if (entry.key->text == "column_name") {
      // dbt does not render it with the other values, so what it calls is not judged.
      JinjaFaults others = reader_.faults;
      test_.column =
          reader_.read_name(node).value_or(Located<std::string>{std::string(node.text), node.span});
      reader_.faults = std::move(others);
    } else if (entry.key->text == "to" && node.is_string()) {
      RenderedString to = render(node);
      if (to.is_relation) test_.to = test_.relations.size() - 1;
      test_.arguments.set(key_of(entry), std::move(to.value));
    } else {
      test_.arguments.set(key_of(entry), argument_value(node));
    }
  }

  RenderedString render(const yaml::Node& node) {
    RenderedString rendered = read_calls(reader_, source_, node);
    test_.relations.insert(test_.relations.end(), rendered.relations.begin(), rendered.relations.end());
    return rendered;
  }

  Value argument_value(const yaml::Node& node) {
    if (node.is_string()) return render(node).value;
    if (node.is_scalar()) return raw_value(node);
    Value value = node.is_mapping() ? Value::mapping(node.span) : Value::list({}, node.span);
    for (const yaml::Node* item : node.items) value.items.push_back(argument_value(*item));
    for (const yaml::Entry& entry : node.entries) value.add(key_of(entry), argument_value(*entry.value));
    return value;
  }

  void name_by_arguments() {
    if (column_ != nullptr) {
      written_.try_emplace("column_name", Value::string(column_->quote ? '"' + column_->name.value + '"'
                                                                       : column_->name.value));
    }
    std::vector<std::string> parts;
    test_.identity = hash_text(test_.package + "." + test_.name + " " + test_.label);
    for (const auto& [key, value] : written_) {
      test_.identity =
          hash_combine(hash_combine(test_.identity, hash_text(key)), hash_text(python_text(value)));
      if (!value.is_list() && !value.is_mapping()) parts.push_back(as_name_part(python_text(value)));
      for (const Value& item : value.items) parts.push_back(as_name_part(python_text(item)));
      for (const Value::Entry& entry : value.entries) parts.push_back(as_name_part(python_text(entry.value)));
    }
    test_.name_suffix = join(parts, "__");
  }

  ValueReader& reader_;
  const SourceFile& source_;
  const ColumnEntry* column_;
  bool nests_arguments_;
  TestEntry test_;
  std::map<std::string_view, Value> written_;  // the arguments, unrendered
};

}  // namespace

TestEntry read_test(ValueReader& reader, const SourceFile& source, const yaml::Node& item,
                    const ColumnEntry* column, bool nests_arguments) {
  JinjaFaults others = std::exchange(reader.faults, {});
  TestEntry test = TestReader(reader, source, column, nests_arguments).read(item);
  JinjaFaults own = std::exchange(reader.faults, std::move(others));
  if (!own.empty()) test.jinja_faults = std::make_shared<const JinjaFaults>(std::move(own));
  return test;
}

RenderedString read_calls(ValueReader& reader, const SourceFile& source, const yaml::Node& scalar) {
  RenderedString rendered = reader.render(scalar, StringPlace::TestArgument);
  for (RelationCall& call : rendered.relations) {
    call.name_span = {};
    for (const char quote : {'\'', '"'}) {
      const std::string literal = quote + call.name + quote;
      const size_t at = scalar.text.rfind(literal);
      if (at != std::string_view::npos)
        call.name_span = yaml::span_in_scalar(source, scalar, at, at + literal.size());
    }
  }
  return rendered;
}

}  // namespace pipelint::dbt
