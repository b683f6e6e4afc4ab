#include "dbt/keys/entity.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "lang/sql/words.h"

namespace pipelint::dbt {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 18> kPluralEndings{{
    {"", ""},
    {"s", ""},
    {"ses", "s"},
    {"xes", "x"},
    {"zes", "z"},
    {"zzes", "z"},
    {"hes", "h"},
    {"oes", "o"},
    {"ies", "y"},
    {"ves", "f"},
    {"ves", "fe"},
    {"ses", "sis"},
    {"ices", "ex"},
    {"ices", "ix"},
    {"ux", "u"},
    {"people", "person"},
    {"children", "child"},
    {"men", "man"},
}};

// The usual spelling of a layer's name; empty for any other word.
std::string_view layer_of(std::string_view word) {
  if (is_one_of(word, {"stg", "staging", "stage"})) return "stg";
  if (is_one_of(word, {"int", "intermediate"})) return "int";
  if (is_one_of(word, {"dim", "dimension", "d"})) return "dim";
  if (is_one_of(word, {"fct", "fact", "f"})) return "fct";
  static const sql::WordSet others("base bronze gold hub mart mrt prep raw sat silver src vw");
  return others.contains(word) ? word : std::string_view();
}

// `v2`, `dim` or `info`, which end a name and say nothing of its entity.
bool is_ending(std::string_view word) {
  const bool is_version = word.size() > 1 && word[0] == 'v' && std::ranges::all_of(word.substr(1), is_digit);
  return is_version || is_one_of(word, {"dim", "fact", "base", "source", "info", "master", "view", "vw"});
}

bool is_key_marker(std::string_view word) {
  static const sql::WordSet markers(
      "cd cod code codigo fk guid hash hk id key no nr num number numero pk sk uuid");
  return markers.contains(word);
}

// Most columns are no keys, and this tells so without taking their names apart.
bool may_name_key(std::string_view column) {
  const size_t begin = column.find_first_not_of('_');
  if (begin == std::string_view::npos) return false;
  column = column.substr(begin, column.find_last_not_of('_') + 1 - begin);
  const std::string first = to_lower(column.substr(0, column.find('_')));
  const std::string last = to_lower(column.substr(column.rfind('_') + 1));
  return last.ends_with("id") || last.ends_with("key") || first == "k" || is_key_marker(last) ||
         is_key_marker(first);
}

}  // namespace

Words words_of(std::string_view name) {
  Words words;
  words.reserve(static_cast<size_t>(std::ranges::count(name, '_')) + 1);
  for (size_t begin = 0, end = 0; begin < name.size(); begin = end + 1) {
    end = std::min(name.find('_', begin), name.size());
    if (end > begin) words.push_back(to_lower(name.substr(begin, end - begin)));
  }
  return words;
}

ModelName::ModelName(std::string_view name) {
  const size_t last_break = name.rfind("__");
  const auto without_layers = [&](Words part, size_t kept) {
    while (part.size() > kept && !layer_of(part.front()).empty()) {
      if (!is_dimension()) layer = layer_of(part.front());
      part.erase(part.begin());
    }
    return part;
  };
  if (last_break != std::string_view::npos) words = without_layers(words_of(name.substr(0, last_break)), 0);
  system = words.size();
  Words own =
      without_layers(words_of(last_break == std::string_view::npos ? name : name.substr(last_break)), 1);
  for (; own.size() > 1 && is_ending(own.back()); own.pop_back()) {
    if (own.back() == "dim") layer = "dim";
  }
  words.insert(words.end(), own.begin(), own.end());
}

std::vector<std::string> ModelName::entities(size_t first) const {
  std::string entity;
  for (size_t i = first; i < words.size(); ++i) entity += words[i];
  std::vector<std::string> readings;
  for (const auto& [plural, singular] : kPluralEndings) {
    if (entity.size() > plural.size() && entity.ends_with(plural))
      readings.push_back(entity.substr(0, entity.size() - plural.size()).append(singular));
  }
  return readings;
}

bool ModelName::starts_as(const ModelName& other, size_t count) const {
  return count <= words.size() &&
         std::equal(words.begin(), words.begin() + static_cast<ptrdiff_t>(count), other.words.begin());
}

std::string KeyName::entity(size_t skipped) const {
  std::string text;
  for (size_t i = 0; i + skipped < stem.size(); ++i) text += stem[is_marker_first ? i : i + skipped];
  return text;
}

Words KeyName::role(size_t count) const {
  const auto length = static_cast<ptrdiff_t>(count);
  return is_marker_first ? Words(stem.end() - length, stem.end())
                         : Words(stem.begin(), stem.begin() + length);
}

bool KeyName::is_surrogate() const { return is_one_of(marker, {"key", "sk", "fk", "pk", "hk", "k"}); }

std::optional<KeyName> key_name_of(std::string_view column) {
  if (!may_name_key(column)) return std::nullopt;
  KeyName name{words_of(column)};
  if (is_key_marker(name.stem.back())) {
    name.marker = name.stem.back();
    name.stem.pop_back();
  } else if (name.stem.size() > 1 && (is_key_marker(name.stem.front()) || name.stem.front() == "k")) {
    name.marker = name.stem.front();
    name.is_marker_first = true;
    name.stem.erase(name.stem.begin());
  } else {
    constexpr size_t kShortestEntity = 4;  // `paid` and `valid` are no keys
    std::string& last = name.stem.back();
    name.marker = last.ends_with("key") ? "key" : "id";
    if (!last.ends_with(name.marker) || last.size() < kShortestEntity + name.marker.size())
      return std::nullopt;
    last.resize(last.size() - name.marker.size());
  }
  if (name.stem.size() > 1)
    std::erase_if(name.stem, [](const std::string& word) { return is_one_of(word, {"dim", "fct"}); });
  return name;
}

bool markers_agree(std::string_view column, std::string_view key) {
  return column == key || (column == "fk" && is_one_of(key, {"pk", "sk", "key", "id"}));
}

bool is_named_for(std::string_view column, const ModelName& model) {
  const std::optional<KeyName> name = key_name_of(column);
  return name && name->marker != "fk" &&
         (has_item(model.entities(model.system), name->entity()) ||
          has_item(model.entities(0), name->entity()));
}

bool is_named_for_end_of(std::string_view column, const ModelName& model) {
  const std::optional<KeyName> name = key_name_of(column);
  for (size_t first = 0; name && first < model.words.size(); ++first) {
    if (has_item(model.entities(first), name->entity())) return true;
  }
  return false;
}

bool is_usual_role(const Words& role) {
  static const sql::WordSet roles(
      "approved approver arrival assigned assignee author away bill billing buyer by child close closed "
      "created "
      "creator current default delivery departure dest destination dropoff due end first from home invoice "
      "last "
      "latest main manager modified next open order origin owner parent pickup prev previous primary prior "
      "receiver recipient referring root secondary seller sender ship shipped shipping start to updated");
  return std::ranges::all_of(role, [](const std::string& word) { return roles.contains(word); });
}

}  // namespace pipelint::dbt
