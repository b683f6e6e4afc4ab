#include "warehouse/dml_history.h"

#include <fmt/core.h>

#include <bitset>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "lang/sheet/sheet.h"
#include "lang/sheet/timestamps.h"
#include "workspace/disk.h"

namespace pipelint::warehouse {
namespace {

constexpr size_t kHoursPerDay = 24;

struct Write {
  ObjectName table;
  bool rewrites = false;
};

// However its thousands are set off.
bool counts_rows(std::string_view cell) { return cell.find_first_of("123456789") != std::string_view::npos; }

// Adds its time to `times`.
std::optional<Write> read_write(const SourceFile& file, const sheet::Sheet& rows, const sheet::Row& row,
                                std::vector<sheet::WrittenTime>& times) {
  const auto cell = [&](std::string_view heading) { return rows.cell(row, heading); };
  const std::string_view time = cell("START_TIME");
  const std::string_view table = cell("TABLE_NAME");
  if (table.empty() || std::ranges::none_of(time, is_digit)) {  // a total or a footnote
    if (!table.empty() && time.empty() && !cell("SCHEMA_NAME").empty())
      throw rows.fault(row, "this row has no START_TIME");
    return std::nullopt;
  }
  sheet::WrittenTime written = sheet::read_time(file, time, row.span);
  const bool rewrites = counts_rows(cell("ROWS_UPDATED")) || counts_rows(cell("ROWS_REMOVED"));
  const bool has_counts =
      !cell("ROWS_ADDED").empty() && !cell("ROWS_UPDATED").empty() && !cell("ROWS_REMOVED").empty();
  if (has_counts && !rewrites && !counts_rows(cell("ROWS_ADDED"))) return std::nullopt;
  times.push_back(std::move(written));
  return Write{{to_upper(cell("DATABASE_NAME")), to_upper(cell("SCHEMA_NAME")), to_upper(table)}, rewrites};
}

}  // namespace

std::vector<BusiestDay> parse_dml_history(const SourceFile& file) {
  if (file.problem == disk::too_large_problem()) {
    throw error_at(
        file, 0,
        fmt::format("the export {}; only each table's busiest day counts, so export just those rows "
                    "with the query in docs/snowflake.md",
                    file.problem));
  }
  sheet::Sheet rows(file, {"START_TIME", "TABLE_NAME"}, "an export of TABLE_DML_HISTORY");
  std::vector<Write> writes;
  std::vector<sheet::WrittenTime> times;
  while (const std::optional<sheet::Row> row = rows.next_row()) {
    if (auto write = read_write(file, rows, *row, times)) writes.push_back(std::move(*write));
  }
  sheet::settle_dates(file, times);

  // A table that was rebuilt has two rows for that hour.
  struct Day {
    BusiestDay total;
    std::bitset<kHoursPerDay> hours;
  };
  std::map<std::string, std::map<std::string, Day>> tables;
  for (size_t at = 0; at < writes.size(); ++at) {
    const Write& write = writes[at];
    const sheet::Timestamp& time = times[at].time;
    const std::string date = time.date();
    Day& day = tables[write.table.display()]
                   .try_emplace(date, Day{{write.table, date, 0, false, times[at].span}})
                   .first->second;
    const auto hour = static_cast<size_t>(time.hour.value_or(0));
    if (!time.hour || !day.hours[hour]) day.total.hours = std::min(day.total.hours + 1, kHoursPerDay);
    day.hours[hour] = time.hour.has_value();
    day.total.rewrites |= write.rewrites;
  }
  std::vector<BusiestDay> busiest;
  busiest.reserve(tables.size());
  for (const auto& [name, days] : tables) {
    const auto fewer = [](const auto& a, const auto& b) {
      return a.second.total.hours < b.second.total.hours;
    };
    busiest.push_back(std::max_element(days.begin(), days.end(), fewer)->second.total);
  }
  return busiest;
}

}  // namespace pipelint::warehouse
