// Ties the usage exports that the settings name to the graph's tables.
#include <fmt/core.h>

#include <map>

#include "base/error.h"
#include "base/text.h"
#include "pipeline/tables/links.h"
#include "warehouse/dml_history.h"
#include "warehouse/key_order.h"
#include "workspace/settings.h"

namespace pipelint::graph {
namespace {

using ExportSetting = std::optional<Located<std::string>> Options::*;

void add_measured_rate(Table& table, const warehouse::BusiestDay& day) {
  const auto hours = static_cast<double>(day.hours);
  if (table.measured && table.measured->per_day >= hours) return;
  table.measured = {hours,
                    {day.span, fmt::format("written in {} of {}", count_of(day.hours, "hour"), day.date)},
                    day.rewrites};
  // What writes it lies outside the repository.
  if (table.node == nullptr && table.writers.empty() &&
      (day.rewrites || !warehouse::rises(table.key->parts[0], table))) {
    table.writers.push_back({day.rewrites ? WriteKind::Rewriting : WriteKind::Appending,
                             day.rewrites ? "updates or deletes" : "inserts"});
  }
}

class UsageLinker {
 public:
  UsageLinker(Inputs& inputs, const Settings& settings, Graph& graph)
      : inputs_(inputs), settings_(settings), graph_(graph) {}

  // Calls `add` for each item of each export that is about a clustered table under that setting.
  template <class Item, class Add>
  void link(ExportSetting setting, std::string_view key, std::vector<Item> (*parse)(const SourceFile&),
            const Add& add) {
    std::map<std::string, Located<std::string>> exports;
    for (const Options* options : all_options(settings_)) {
      if (const auto& path = options->*setting) exports.emplace(path->value, *path);
    }
    for (const auto& [path, named] : exports) {
      const auto items = read(named, key, parse);
      if (items->empty())
        graph_.unseen.push_back({Span{FileId(path)}, "this export names no table that was written"});
      for (const Item& item : *items) {
        Table* table = table_named(graph_, item.table, sql::Dialect::Snowflake);
        if (table == nullptr || !table->key) continue;
        const auto own = settings_.at(table->span.file.path()).*setting;
        if (own && own->value == path) add(*table, item);
      }
    }
  }

 private:
  template <class Item>
  auto read(const Located<std::string>& path, std::string_view key,
            std::vector<Item> (*parse)(const SourceFile&)) {
    return inputs_.unit<std::vector<Item>>(path.value, [&](Inputs& own) {
      if (const SourcePtr file = own.read(path.value)) return parse(*file);
      const std::string message =
          fmt::format("the export {} that `{}` names does not exist", path.value, key);
      const SourcePtr settings = own.read(path.span.file.path());
      throw settings ? error_at(*settings, path.span.begin, message) : UserError(message);
    });
  }

  Inputs& inputs_;
  const Settings& settings_;
  Graph& graph_;
};

}  // namespace

// A model whose schema is not known may answer to several rows, as of production and of a sandbox. The
// costliest and the most read stand for it.
void link_usage(Inputs& inputs, const Settings& settings, Graph& graph) {
  UsageLinker linker(inputs, settings, graph);
  linker.link(&Options::snowflake_dml_history, "dml-history", warehouse::parse_dml_history,
              add_measured_rate);
  linker.link(&Options::snowflake_clustering_history, "clustering-history",
              warehouse::parse_clustering_history, [](Table& table, const warehouse::ClusteringCost& cost) {
                if (!table.cost || table.cost->credits < cost.credits) table.cost = cost;
              });
  linker.link(&Options::snowflake_access_history, "access-history", warehouse::parse_access_history,
              [](Table& table, const warehouse::TableTraffic& traffic) {
                if (!table.traffic || table.traffic->reads < traffic.reads) table.traffic = traffic;
              });
}

std::string credits_in_words(const warehouse::ClusteringCost& cost) {
  return fmt::format("{:.{}f} credits in {}", cost.credits, cost.credits < 10 ? 2 : 0,
                     count_of(static_cast<size_t>(cost.days), "day"));
}

std::string traffic_in_words(const warehouse::TableTraffic& traffic) {
  const std::string days = count_of(static_cast<size_t>(traffic.days), "day");
  if (traffic.reads == 0) return "no read in " + days;
  if (traffic.writes == 0)
    return fmt::format("{} and no write in {}", count_of(static_cast<size_t>(traffic.reads), "read"), days);
  const double ratio = traffic.reads / traffic.writes;
  return (ratio < 10 ? fmt::format("{:.2g}", ratio) : fmt::format("{:.0f}", ratio)) + " reads for each write";
}

}  // namespace pipelint::graph
