#include <re2/re2.h>

#include "base/text.h"
#include "contracts/readers.h"

namespace pipelint::contracts {
namespace {

using CheckKind = SodaCheck::Kind;

std::string bare_name(std::string_view name) {
  name = trim(name.substr(name.find_last_of("./") + 1));
  std::string bare = to_lower(name);
  std::erase_if(bare, [](char c) { return c == '"' || c == '`'; });
  return bare;
}

std::vector<std::string> column_list(std::string_view text) {
  std::vector<std::string> columns;
  for (const std::string_view name : split(text, ',')) columns.push_back(bare_name(name));
  return columns;
}

bool allows_none(std::string_view metric, const std::string& threshold, const yaml::Node& options) {
  static const RE2 none(R"((=|<=)\s*0(\.0*)?\s*%?)");
  static const RE2 below_one(R"(<\s*1)");
  static const RE2 fails_on_any(R"(when\s*(>|!=|<>)\s*0(\.0*)?\s*%?)");
  if (threshold.empty()) return RE2::FullMatch(std::string(options["fail"].text), fails_on_any);
  return RE2::FullMatch(threshold, none) || (metric == "count" && RE2::FullMatch(threshold, below_one));
}

// One item of a SodaCL list: the check's text, alone or as the key of its options.
std::optional<SodaCheck> read_sodacl_check(const yaml::Node& item) {
  static const RE2 metric(R"((missing|duplicate)_(count|percent)\s*\(([^()]+)\)\s*(.*))");
  static const RE2 reference(R"(values in\s*\(?([^()]+?)\)?\s+must exist in\s.+)");
  const yaml::Node& title = item.entries.empty() ? item : *item.entries.front().key;
  const yaml::Node& options = item.entries.empty() ? yaml::kMissingNode : *item.entries.front().value;
  if (options["filter"] || (options["warn"] && !options["fail"])) return std::nullopt;
  const std::string text(title.text);
  std::string fault;
  std::string measure;
  std::string columns;
  std::string threshold;
  if (RE2::FullMatch(text, reference, &columns))
    return SodaCheck{CheckKind::Reference, {}, column_list(columns), title.span};
  if (!RE2::FullMatch(text, metric, &fault, &measure, &columns, &threshold)) return std::nullopt;
  if (!allows_none(measure, threshold, options)) return std::nullopt;
  return SodaCheck{
      fault == "missing" ? CheckKind::NotNull : CheckKind::Unique, {}, column_list(columns), title.span};
}

void read_sodacl_list(std::string_view table, const yaml::Node& checks, Repository& found) {
  for (const yaml::Node* item : checks.items) {
    auto check = read_sodacl_check(*item);
    if (!check) continue;
    check->table = bare_name(table);
    found.soda_checks.push_back(std::move(*check));
  }
}

void read_for_each(const yaml::Node& section, Repository& found) {
  for (const yaml::Node* dataset : section["datasets"].items) {
    std::string_view name = dataset->text;
    if (name.starts_with("exclude ")) continue;
    if (name.starts_with("include ")) name.remove_prefix(name.find(' '));
    if (name.find_first_of("%*") == std::string_view::npos) {
      read_sodacl_list(name, section["checks"], found);
    } else {
      found.unseen.push_back({dataset->span, "Soda chooses these datasets by a pattern, in the warehouse"});
    }
  }
}

bool is_strict(const yaml::Node& options) {
  if (options["filter"]) return false;
  const auto entries = options["threshold"].entries;
  return std::all_of(entries.begin(), entries.end(), [](const yaml::Entry& entry) {
    const std::string_view key = entry.key->text;
    if (key == "level") return entry.value->text == "fail";
    return key == "metric" ||
           (is_one_of(key, {"must_be", "must_be_less_than_or_equal"}) && entry.value->as_float() == 0.0);
  });
}

// `owner` is a column of a soda-core 4 contract, or the contract itself.
void read_contract_checks(const std::string& table, const yaml::Node& owner, Repository& found) {
  for (const yaml::Node* item : owner["checks"].items) {
    const yaml::Node& type = item->entries.empty() ? *item : *item->entries.front().key;
    const yaml::Node& options = (*item)[type.text];
    SodaCheck check{CheckKind::NotNull, table, {}, type.span};
    for (const yaml::Node* column : options["columns"].items)
      check.columns.push_back(bare_name(column->text));
    if (!owner["dataset"] && owner["name"].has_value()) check.columns = {to_lower(owner["name"].text)};
    if (type.text == "duplicate") {
      check.kind = CheckKind::Unique;
    } else if (type.text == "invalid" && (options["valid_reference_data"] || owner["valid_reference_data"])) {
      check.kind = CheckKind::Reference;
    } else if (type.text != "missing") {
      continue;
    }
    if (!check.columns.empty() && is_strict(options)) found.soda_checks.push_back(std::move(check));
  }
}

}  // namespace

void read_soda(const yaml::Node& document, Repository& found) {
  constexpr std::string_view kSection = "checks for ";
  for (const yaml::Entry& entry : document.entries) {
    const std::string_view key = entry.key->text;
    // `checks for orders [daily]` runs under the filter of that name.
    if (key.starts_with(kSection) && !key.ends_with(']'))
      read_sodacl_list(key.substr(kSection.size()), *entry.value, found);
    if (key.starts_with("for each dataset ")) read_for_each(*entry.value, found);
  }
  if (!document["dataset"].is_string() || document["filter"]) return;
  const std::string table = bare_name(document["dataset"].text);
  read_contract_checks(table, document, found);
  for (const yaml::Node* column : document["columns"].items) read_contract_checks(table, *column, found);
}

}  // namespace pipelint::contracts
