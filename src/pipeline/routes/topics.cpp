#include "pipeline/routes/topics.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/text.h"

namespace pipelint::routes {
namespace {

using contracts::ConnectorConfig;

std::vector<std::string> items_of_list(const contracts::Setting& list) {
  std::vector<std::string> items;
  const std::string text = list.value.value_or("");
  for (const std::string_view item : split(text, ',')) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  return items;
}

// Nothing for what only Java's patterns can say.
std::optional<bool> matches_whole(const std::string& pattern, const std::string& text, bool is_exact = true) {
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(is_exact);
  const RE2 regex(pattern, options);
  return regex.ok() ? std::optional(RE2::FullMatch(text, regex)) : std::nullopt;
}

std::optional<bool> lists_name(const contracts::Setting& list, const std::string& name) {
  std::optional<bool> found = list.value ? std::optional(false) : std::nullopt;
  for (const std::string& pattern : items_of_list(list)) {
    const std::optional<bool> matches = matches_whole(pattern, name, false);
    if (matches == true) return true;
    if (!matches) found.reset();
  }
  return found;
}

std::optional<std::string> rewritten(const contracts::Setting& pattern, const contracts::Setting& replacement,
                                     std::string topic) {
  const std::optional<bool> matches = pattern.value ? matches_whole(*pattern.value, topic) : std::nullopt;
  if (!matches || !replacement.value) return std::nullopt;
  std::string rewrite = *replacement.value;
  static const RE2 group(R"(\$(\d))");
  RE2::GlobalReplace(&rewrite, group, R"(\\\1)");
  if (*matches && !RE2::Replace(&topic, RE2("^(?:" + *pattern.value + ")$", RE2::Quiet), rewrite))
    return std::nullopt;
  return topic;
}

// The Snowflake sink's name for a topic that is no identifier: its other characters become `_`, and Java's
// hash of it is added.
std::string table_for_topic(const std::string& topic) {
  const auto is_plain = [](char c) { return is_word_char(c) || c == '$'; };
  const bool starts_well = !topic.empty() && (is_letter(topic[0]) || topic[0] == '_');
  if (starts_well && std::ranges::all_of(topic, is_plain)) return topic;
  uint32_t hash = 0;
  std::string table;
  for (const char c : topic) {
    hash = 31 * hash + static_cast<unsigned char>(c);
    table += (table.empty() ? starts_well : is_plain(c)) ? c : '_';
  }
  return table + "_" + std::to_string(std::llabs(static_cast<int32_t>(hash)));
}

std::vector<std::string> snowflake_tables(const ConnectorConfig& sink, const std::string& topic) {
  const contracts::Setting map = sink.setting("snowflake.topic2table.map");
  if (map.span && !map.value) return {};
  std::string table = table_for_topic(topic);
  for (const std::string& pair : items_of_list(map)) {
    const std::string from(trim(std::string_view(pair).substr(0, pair.rfind(':'))));
    if (from == topic || matches_whole(from, topic) == true)
      table = trim(std::string_view(pair).substr(pair.rfind(':') + 1));
    if (from == topic) break;
  }
  for (const std::string_view part : {"snowflake.schema.name", "snowflake.database.name"}) {
    const std::optional<std::string> name = sink.setting(part).value;
    if (!name) break;
    table.insert(0, *name + ".");
  }
  return {table};
}

}  // namespace

std::vector<std::string> literal_names(const contracts::Setting& list) {
  std::vector<std::string> names = items_of_list(list);
  for (std::string& name : names) name = replace_all(name, "\\.", ".");
  std::erase_if(names, [](const std::string& name) {
    return !std::ranges::all_of(name, [](char c) { return is_word_char(c) || c == '.' || c == '-'; });
  });
  return names;
}

std::optional<bool> captures(const ConnectorConfig& source, std::string_view kind, const std::string& name) {
  for (const auto& [key, is_included] : {std::pair(".include.list", true), std::pair(".whitelist", true),
                                         std::pair(".exclude.list", false), std::pair(".blacklist", false)}) {
    const contracts::Setting list = source.setting(std::string(kind) + key);
    if (!list.span || list.value == "") continue;
    const std::optional<bool> is_listed = lists_name(list, name);
    return is_listed ? std::optional(*is_listed == is_included) : std::nullopt;
  }
  return true;
}

std::optional<std::string> routed_topic(const ConnectorConfig& connector, std::string topic) {
  const contracts::Setting transforms = connector.setting("transforms");
  if (transforms.span && !transforms.value) return std::nullopt;
  for (const std::string& name : items_of_list(transforms)) {
    const auto option = [&](std::string_view key) {
      return connector.setting("transforms." + name + "." + std::string(key));
    };
    const std::string type = option("type").value.value_or("Router");
    static const RE2 router("Router|ExtractTopic");
    if (!RE2::PartialMatch(type, router)) continue;
    std::optional<std::string> next;
    if (type.ends_with(".RegexRouter")) next = rewritten(option("regex"), option("replacement"), topic);
    if (type.ends_with("LogicalTableRouter") || type.ends_with("LogicalTopicRouter"))
      next = rewritten(option("topic.regex"), option("topic.replacement"), topic);
    if (!next || option("predicate").span) return std::nullopt;
    topic = std::move(*next);
  }
  return topic;
}

bool subscribes(const ConnectorConfig& sink, const std::string& topic) {
  const std::optional<std::string> pattern = sink.setting("topics.regex").value;
  return has_item(items_of_list(sink.setting("topics")), topic) ||
         (pattern && matches_whole(*pattern, topic) == true);
}

std::vector<std::string> tables_of_topic(const ConnectorConfig& sink, const std::string& subscribed) {
  const std::optional<std::string> topic = routed_topic(sink, subscribed);
  if (sink.kind == ConnectorConfig::Kind::SnowflakeSink)
    return topic ? snowflake_tables(sink, *topic) : std::vector<std::string>();
  return sink.setting("iceberg.tables.route-field").span ? std::vector<std::string>()
                                                         : items_of_list(sink.setting("iceberg.tables"));
}

std::optional<bool> captures_table(const ConnectorConfig& source, const std::string& table) {
  const std::string schema = table.substr(0, table.find('.'));
  const std::array answers{captures(source, "table", table), captures(source, "collection", table),
                           captures(source, "schema", schema)};
  if (has_item(answers, false)) return false;
  return has_item(answers, std::nullopt) ? std::nullopt : std::optional(true);
}

}  // namespace pipelint::routes
