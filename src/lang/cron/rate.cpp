#include <algorithm>
#include <array>
#include <set>

#include "lang/cron/cron.h"

#include "base/utc.h"

namespace pipelint::cron {
namespace {

// Dates and weekdays repeat after 28 years, until 2100.
constexpr size_t kFirstYear = 2001;
constexpr size_t kFirstWeekday = 1;
constexpr size_t kCycleYears = 28;

struct Date {
  size_t day = 1;
  size_t days_in_month = 31;
  size_t weekday = 0;
};

size_t days_in(size_t year, size_t month) {
  constexpr std::array<size_t, 12> kDays{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  return kDays[month - 1] + (month == 2 && year % 4 == 0 ? 1 : 0);
}

// A Saturday moves back to Friday and a Sunday on to Monday, but never out of the month.
bool is_nearest_weekday(const Expression& expression, const Date& date) {
  const auto wants = [&](size_t day) {
    return day <= date.days_in_month && expression.nearest_weekdays[day];
  };
  const size_t day = date.day;
  switch (date.weekday) {
    case 0:
    case 6: return false;
    case 1: return wants(day) || wants(day - 1) || (day == 3 && wants(1));
    case 5: return wants(day) || wants(day + 1) || (day + 2 == date.days_in_month && wants(day + 2));
    default: return wants(day);
  }
}

bool fires_on(const Expression& expression, const Date& date) {
  const bool by_day = expression.days[date.day] || (expression.last_day && date.day == date.days_in_month) ||
                      is_nearest_weekday(expression, date);
  const bool by_weekday = expression.weekdays[date.weekday] ||
                          expression.nth_weekdays[(date.day - 1) / 7][date.weekday] ||
                          (expression.last_weekdays[date.weekday] && date.day + 7 > date.days_in_month);
  // When both fields are restricted, either is enough.
  return expression.any_day || expression.any_weekday ? by_day && by_weekday : by_day || by_weekday;
}

bool repeats_weekly(const Expression& expression) {
  const auto is_unused = [](const std::bitset<7>& weekdays) { return weekdays.none(); };
  return (expression.months >> 1).count() == 12 && (expression.days >> 1).count() == 31 &&
         expression.last_weekdays.none() &&
         std::all_of(std::begin(expression.nth_weekdays), std::end(expression.nth_weekdays), is_unused);
}

std::vector<int64_t> firing_days_of_week(const Expression& expression) {
  std::vector<int64_t> days;
  for (size_t weekday = 0; weekday < 7; ++weekday) {
    if (fires_on(expression, {.weekday = weekday})) days.push_back(static_cast<int64_t>(weekday));
  }
  if (!days.empty()) days.push_back(days.front() + 7);
  return days;
}

// The days of one cycle on which it fires, counted from the first; then the first of the next cycle.
std::vector<int64_t> firing_days_of_cycle(const Expression& expression) {
  std::vector<int64_t> days;
  size_t number = 0;
  for (size_t year = kFirstYear; year < kFirstYear + kCycleYears; ++year) {
    for (size_t month = 1; month <= 12; ++month) {
      const size_t length = days_in(year, month);
      for (size_t day = 1; day <= length; ++day, ++number) {
        if (expression.months[month] && fires_on(expression, {day, length, (kFirstWeekday + number) % 7}))
          days.push_back(static_cast<int64_t>(number));
      }
    }
  }
  if (!days.empty()) days.push_back(days.front() + static_cast<int64_t>(number));
  return days;
}

// Most repeat weekly, and the full cycle is long.
std::vector<int64_t> firing_days(const Expression& expression) {
  return repeats_weekly(expression) ? firing_days_of_week(expression) : firing_days_of_cycle(expression);
}

std::vector<int64_t> firing_seconds(const Expression& expression) {
  std::vector<int64_t> seconds;
  for (size_t minute = 0; minute < 24 * 60; ++minute) {
    if (!expression.hours[minute / 60] || !expression.minutes[minute % 60]) continue;
    for (size_t second = 0; second < 60; ++second) {
      if (expression.seconds[second]) seconds.push_back(static_cast<int64_t>(minute * 60 + second));
    }
  }
  return seconds;
}

int64_t longest_step(const std::vector<int64_t>& moments) {
  int64_t longest = 0;
  for (size_t index = 1; index < moments.size(); ++index)
    longest = std::max(longest, moments[index] - moments[index - 1]);
  return longest;
}

}  // namespace

size_t runs_on_busiest_day(const Expression& expression) {
  if (firing_days(expression).empty()) return 0;
  return expression.hours.count() * expression.minutes.count() * expression.seconds.count();
}

std::optional<int64_t> longest_gap_seconds(const Expression& expression) {
  const std::vector<int64_t> days = firing_days(expression);
  const std::vector<int64_t> seconds = firing_seconds(expression);
  if (days.empty() || seconds.empty()) return std::nullopt;
  const int64_t overnight = longest_step(days) * kSecondsPerDay - seconds.back() + seconds.front();
  return std::max(overnight, longest_step(seconds));
}

bool ever_follows(const Expression& later, const Expression& earlier, int64_t seconds) {
  const bool is_weekly = repeats_weekly(later) && repeats_weekly(earlier);
  const auto days_of = is_weekly ? firing_days_of_week : firing_days_of_cycle;
  const std::vector<int64_t> later_days = days_of(later);
  const std::vector<int64_t> earlier_days = days_of(earlier);
  if (earlier_days.empty()) return false;
  const int64_t cycle = earlier_days.back() - earlier_days.front();
  const std::vector<int64_t> earlier_seconds = firing_seconds(earlier);
  std::set<int64_t> day_shifts;  // at most two
  for (const int64_t moment : firing_seconds(later)) {
    const int64_t time = ((moment - seconds) % kSecondsPerDay + kSecondsPerDay) % kSecondsPerDay;
    if (std::ranges::binary_search(earlier_seconds, time))
      day_shifts.insert((moment - seconds - time) / kSecondsPerDay);
  }
  return std::ranges::any_of(day_shifts, [&](int64_t shift) {
    return std::ranges::any_of(later_days, [&](int64_t day) {
      return std::ranges::binary_search(earlier_days, ((day + shift) % cycle + cycle) % cycle);
    });
  });
}

}  // namespace pipelint::cron
