#include <set>

#include "base/hash.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"
#include "contracts/readers.h"

namespace pipelint::contracts {
namespace {

class SchemaReader {
 public:
  explicit SchemaReader(const yaml::Node& root) : root_(root) {}

  Field read(const yaml::Node& schema, Located<std::string> name) {
    Parts parts{.field = {.name = std::move(name)}};
    gather(schema, parts);
    Field& field = parts.field;
    field.allows_null = parts.types.erase("null") > 0;
    if (!parts.has_unknown_type) field.type.value = join({parts.types.begin(), parts.types.end()}, " or ");
    for (Field& part : field.fields) part.required = parts.required.contains(part.name.value);
    return std::move(field);
  }

  const std::optional<Unseen>& unseen() const { return unseen_; }

 private:
  // A field, gathered from a schema and those that it refers to.
  struct Parts {
    Field field;
    std::set<std::string> types;
    StringSet names;
    StringSet required;
    bool has_unknown_type = false;
  };

  void gather(const yaml::Node& schema, Parts& parts) {
    const bool is_spent = ++steps_ > limits::kListItems || open_.size() > limits::kNestingDepth;
    if (is_spent && !unseen_) unseen_ = Unseen{schema.span, "the schema is too large to read whole"};
    if (is_spent || has_item(open_, &schema)) return give_up(parts);
    open_.push_back(&schema);
    gather_own(schema, parts);
    if (schema["$ref"]) gather_reference(schema["$ref"], parts);
    for (const yaml::Node* part : schema["allOf"].items) gather(*part, parts);
    gather_choices(schema["anyOf"] ? schema["anyOf"] : schema["oneOf"], parts);
    open_.pop_back();
  }

  void gather_own(const yaml::Node& schema, Parts& parts) {
    Field& field = parts.field;
    const yaml::Node& type = schema["type"];
    if (type.is_scalar()) parts.types.emplace(type.text);
    for (const yaml::Node* item : type.items) parts.types.emplace(item->text);
    if (type && !field.type.span) field.type.span = type.span;
    if (schema["format"].is_string()) field.format = schema["format"].text;
    if (schema["additionalProperties"].as_bool() == false && !schema["patternProperties"]) {
      field.closed = schema["additionalProperties"].span;
    }
    for (const yaml::Node* name : schema["required"].items) parts.required.emplace(name->text);
    for (const yaml::Entry& entry : schema["properties"].entries) {
      if (parts.names.emplace(entry.key->text).second)
        field.fields.push_back(read(*entry.value, located_text(*entry.key)));
    }
    if (const yaml::Entry* items = schema.find("items");
        items != nullptr && parts.names.emplace("[]").second) {
      field.fields.push_back(read(*items->value, {"[]", items->key->span}));
    }
  }

  void gather_reference(const yaml::Node& reference, Parts& parts) {
    const auto steps = split(reference.text, '/');
    const yaml::Node* target = steps.front() == "#" ? &root_ : &yaml::kMissingNode;
    for (size_t at = 1; at < steps.size(); ++at) target = &(*target)[steps[at]];
    if (*target) return gather(*target, parts);
    if (!unseen_) unseen_ = Unseen{reference.span, "this `$ref` leads out of the file"};
    give_up(parts);
  }

  // Only a choice between one schema and null has one shape.
  void gather_choices(const yaml::Node& choices, Parts& parts) {
    const auto is_null = [](const yaml::Node* choice) { return (*choice)["type"].text == "null"; };
    const auto nulls =
        static_cast<size_t>(std::count_if(choices.items.begin(), choices.items.end(), is_null));
    if (choices.items.size() > nulls + 1) return give_up(parts);
    for (const yaml::Node* choice : choices.items) gather(*choice, parts);
  }

  static void give_up(Parts& parts) {
    parts.field.is_complete = false;
    parts.has_unknown_type = true;
  }

  const yaml::Node& root_;
  std::vector<const yaml::Node*> open_;
  size_t steps_ = 0;
  std::optional<Unseen> unseen_;
};

// The "v2" of ".../orders/v2/schema.json", or the "2.1.0" of "urn:orders:2.1.0".
std::string version_in(std::string_view id) {
  if (const size_t host = id.find("://"); host != std::string_view::npos) {
    id.remove_prefix(std::min(id.find('/', host + 3), id.size()));
  }
  std::string version;
  for (size_t at = 1; at < id.size(); ++at) {
    const size_t start = id[at - 1] == 'v' && at >= 2 ? at - 1 : at;
    if (!is_digit(id[at]) || is_letter(id[start - 1]) || is_digit(id[start - 1])) continue;
    const size_t end = id.find_last_not_of('.', id.find_first_not_of("0123456789.", at) - 1) + 1;
    version = id.substr(at, end - at);
    at = end;
  }
  return version;
}

Located<std::string> read_version(const yaml::Node& schema) {
  for (const std::string_view key : {"version", "x-version", "$version"}) {
    if (auto version = located_text(schema[key]); version.span) return version;
  }
  if (auto version = located_text(schema["self"]["version"]); version.span) return version;
  std::string version = version_in(schema["$id"].text);
  if (version.empty()) return {};
  return {std::move(version), schema["$id"].span};
}

}  // namespace

void read_json_schema(const yaml::Node& document, Repository& found) {
  if (!document["properties"].is_mapping() && !document["$ref"] && !document["allOf"]) return;
  const yaml::Entry* properties = document.find("properties");
  const Span span = properties != nullptr ? properties->key->span : document.entries.front().key->span;
  SchemaReader reader(document);
  Contract contract{.format = Contract::Format::JsonSchema,
                    .file = span.file,
                    .id = located_text(document["$id"]),
                    .version = read_version(document)};
  const std::string_view file_name = paths::file_name(span.file.path());
  contract.tables.push_back(
      reader.read(document, {std::string(file_name.substr(0, file_name.find('.'))), span}));
  if (reader.unseen()) found.unseen.push_back(*reader.unseen());
  found.contracts.push_back(std::move(contract));
}

}  // namespace pipelint::contracts
