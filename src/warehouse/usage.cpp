#include "warehouse/usage.h"

#include <fmt/core.h>

#include "base/text.h"
#include "lang/sheet/sheet.h"

namespace pipelint::warehouse {
namespace {

// Calls `read` for each row of a table, with that table's item. A rebuilt table may have several rows.
template <class Item, class Read>
std::vector<Item> read_by_table(sheet::Sheet& rows, const Read& read) {
  std::vector<Item> items;
  StringMap<size_t> places;
  while (const std::optional<sheet::Row> row = rows.next_row()) {
    const ObjectName table{to_upper(rows.cell(*row, "DATABASE_NAME")),
                           to_upper(rows.cell(*row, "SCHEMA_NAME")), to_upper(rows.cell(*row, "TABLE_NAME"))};
    if (table.schema.empty() && (table.name.empty() || table.database.empty()))
      continue;  // a total or a footnote
    if (table.name.empty()) throw rows.fault(*row, "this row has no TABLE_NAME");
    const auto [place, is_new] = places.try_emplace(table.display(), items.size());
    if (is_new) items.push_back({.table = table, .span = row->span});
    Item& item = items[place->second];
    const auto needed = [&](std::string_view heading, std::optional<double> value) {
      if (!value) throw rows.fault(*row, fmt::format("this row has no {}", heading));
      return *value;
    };
    item.days = std::max(item.days, needed("DAYS", rows.count(*row, "DAYS")));
    read(*row, item, needed);
  }
  return items;
}

}  // namespace

std::vector<ClusteringCost> parse_clustering_history(const SourceFile& file) {
  sheet::Sheet rows(file, {"SCHEMA_NAME", "TABLE_NAME", "CREDITS_USED", "DAYS"},
                    "the export of AUTOMATIC_CLUSTERING_HISTORY in docs/cost.md");
  return read_by_table<ClusteringCost>(
      rows, [&](const sheet::Row& row, ClusteringCost& cost, const auto& needed) {
        cost.credits += needed("CREDITS_USED", rows.amount(row, "CREDITS_USED"));
      });
}

std::vector<TableTraffic> parse_access_history(const SourceFile& file) {
  sheet::Sheet rows(file, {"SCHEMA_NAME", "TABLE_NAME", "READS", "WRITES", "DAYS"},
                    "the export of ACCESS_HISTORY in docs/cost.md");
  return read_by_table<TableTraffic>(rows,
                                     [&](const sheet::Row& row, TableTraffic& traffic, const auto& needed) {
                                       traffic.reads += needed("READS", rows.count(row, "READS"));
                                       traffic.writes += needed("WRITES", rows.count(row, "WRITES"));
                                     });
}

}  // namespace pipelint::warehouse
