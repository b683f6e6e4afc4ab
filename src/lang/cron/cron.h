// Parses cron expressions, and tells how often they fire.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pipelint::cron {

enum class Dialect {
  Croniter,   // five fields, then perhaps seconds and years; `L`, `W`, `#`, `?`, and aliases like `@daily`
  Snowflake,  // five fields, without the time zone; `L` as the last day, and `5L` as the last Friday
};

// The moments that an expression names.
struct Expression {
  std::bitset<60> seconds;
  std::bitset<60> minutes;
  std::bitset<24> hours;
  std::bitset<13> months;

  bool any_day = false;
  std::bitset<32> days;
  std::bitset<32> nearest_weekdays;  // `15W`
  bool last_day = false;

  bool any_weekday = false;
  std::bitset<7> weekdays;              // Sunday is 0
  std::bitset<7> last_weekdays;         // the last such day of the month
  std::bitset<7> nth_weekdays[5] = {};  // `TUE#2` is in the second
};

struct Error {
  size_t begin = 0;  // of the faulty field in the text, or of the whole text
  size_t end = 0;
  std::string message;  // "the hour `24` is not between 0 and 23"
};

struct Parsed {
  std::optional<Expression> expression;  // else there is an error
  Error error;
};

Parsed parse(std::string_view text, Dialect dialect);

// The names that the Croniter dialect takes in place of fields, such as "@daily".
std::vector<std::string> aliases();

// Both ignore years and clock changes. One that never fires, like 30 February, has no runs and no gap.
size_t runs_on_busiest_day(const Expression& expression);
std::optional<int64_t> longest_gap_seconds(const Expression& expression);

// Whether `later` ever fires just `seconds` after `earlier` does. Years and clock changes are ignored.
bool ever_follows(const Expression& later, const Expression& earlier, int64_t seconds);

}  // namespace pipelint::cron
