#include "lang/cron/cron.h"

#include "support/catch.h"

namespace pipelint::cron {

constexpr int64_t kHour = 3600;
constexpr int64_t kDay = 24 * kHour;

TEST_CASE("an expression has a rate and a longest gap") {
  const struct {
    std::string text;
    size_t runs;
    std::optional<int64_t> gap;
    Dialect dialect = Dialect::Croniter;
  } rows[] = {
      {"*/15 * * * *", 96, 900},
      {"*/90 * * * *", 24, kHour},
      {"10/20 * * * *", 72, 1200},
      {"@Daily", 1, kDay},
      {"0 22-2 * * *", 5, 20 * kHour},
      {"0 9-17 ? * MON-FRI", 9, 64 * kHour},
      {"0 0 * * 7", 1, 7 * kDay},
      {"0 0 * * 0-7", 1, kDay},
      {"0 0 1 * mon", 1, 7 * kDay},
      {"0 18 L * *", 1, 31 * kDay},
      {"0 9 * * TUE#2", 1, 35 * kDay},
      {"0 9 * * L5", 1, 35 * kDay},
      {"0 0 15W * *", 1, 32 * kDay},
      {"0 0 29 2 *", 1, 1461 * kDay},
      {"0 0 30 2 *", 0, std::nullopt},
      {"* * * * * */30", 2880, 30},
      {" 0  0 1 1 * 0 2030 ", 1, 366 * kDay},
      {"R * * * *", 24, kHour},
      {"0 9 * * 5L", 1, 35 * kDay, Dialect::Snowflake},
      {"0 3-3 * * *", 1, kDay, Dialect::Snowflake},
  };
  for (const auto& row : rows) {
    INFO(row.text);
    const Parsed parsed = parse(row.text, row.dialect);
    REQUIRE(parsed.expression);
    CHECK(runs_on_busiest_day(*parsed.expression) == row.runs);
    CHECK(longest_gap_seconds(*parsed.expression) == row.gap);
  }
}

TEST_CASE("an error names the faulty field") {
  const struct {
    std::string text;
    std::string field;
    std::string message;
    Dialect dialect = Dialect::Croniter;
  } rows[] = {
      {"", "", "it has 0 fields, and cron needs 5"},
      {"@reboot", "@reboot", "it has 1 field, and cron needs 5"},
      {"30 24 * * *", "24", "the hour `24` is not between 0 and 23"},
      {"0 0 0 * *", "0", "the day of the month `0` is not between 1 and 31"},
      {"0 0 * * 1-8", "1-8", "the day of the week `8` is not between 0 and 7"},
      {"*/0 * * * *", "*/0", "the step in the minute `*/0` is not a number above 0"},
      {"H * * * *", "H", "`H` is not a valid minute"},
      {"0 ? * * *", "?", "`?` is not a valid hour"},
      {"0 1,,2 * * *", "1,,2", "a value is missing from the hour"},
      {"0 0 * * mon#6", "mon#6", "the week in `MON#6` is not between 1 and 5"},
      {"99999999999999999999 * * * *", "99999999999999999999",
       "the minute `99999999999999999999` is not between 0 and 59"},
      {"0 0 * * * 0", "0 0 * * * 0", "it has 6 fields, and cron needs 5", Dialect::Snowflake},
  };
  for (const auto& row : rows) {
    INFO(row.text);
    const Parsed parsed = parse(row.text, row.dialect);
    REQUIRE_FALSE(parsed.expression);
    CHECK(row.text.substr(parsed.error.begin, parsed.error.end - parsed.error.begin) == row.field);
    CHECK(parsed.error.message == row.message);
  }
}

}  // namespace pipelint::cron
