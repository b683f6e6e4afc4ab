#include "pipeline/jobs/rate.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "base/utc.h"
#include "lang/cron/cron.h"
#include "warehouse/table.h"

namespace pipelint::graph {
namespace {

size_t whole(double number) { return static_cast<size_t>(std::min(std::round(number), 1e15)); }

bool fires_on(const cron::Expression& expression, size_t weekday) {
  if (expression.any_weekday || !expression.any_day) return true;
  return expression.weekdays[weekday] || expression.last_weekdays[weekday] ||
         std::any_of(std::begin(expression.nth_weekdays), std::end(expression.nth_weekdays),
                     [&](const auto& days) { return days[weekday]; });
}

// Of a schedule that fires once on some days, and not on others.
std::string display_rare(const Rate& rate) {
  const double days = std::round(*rate.longest_gap / kSecondsPerDay);
  const auto weekdays = std::ranges::count_if(rate.by_weekday, [](double runs) { return runs > 0; });
  if (days == 7) return "once a week";
  if (days < 7 && weekdays < 7) return "on " + count_of(static_cast<size_t>(weekdays), "day") + " a week";
  if (days >= 28 && days <= 31) return "once a month";
  if (days == 365 || days == 366) return "once a year";
  return "at least once in " + display_duration(*rate.longest_gap);
}

}  // namespace

Rate Rate::daily(double runs) {
  Rate rate;
  rate.by_weekday.fill(runs);
  return rate;
}

Rate Rate::every(double seconds, Basis basis) {
  Rate rate = daily(std::ceil(kSecondsPerDay / seconds));
  rate.longest_gap = seconds;
  rate.basis = basis;
  return rate;
}

Rate Rate::of(const cron::Expression& expression) {
  Rate rate = daily(static_cast<double>(cron::runs_on_busiest_day(expression)));
  for (size_t weekday = 0; weekday < rate.by_weekday.size(); ++weekday) {
    if (!fires_on(expression, weekday)) rate.by_weekday[weekday] = 0;
  }
  if (const auto gap = cron::longest_gap_seconds(expression)) rate.longest_gap = static_cast<double>(*gap);
  return rate;
}

// A triggered task runs at most every 30 seconds, by default.
Rate Rate::continuous() { return every(30, Basis::Continuous); }

double Rate::per_day() const { return *std::max_element(by_weekday.begin(), by_weekday.end()); }

Rate& Rate::operator+=(const Rate& other) {
  longest_gap = per_day() == 0 ? other.longest_gap : std::nullopt;
  for (size_t weekday = 0; weekday < by_weekday.size(); ++weekday)
    by_weekday[weekday] += other.by_weekday[weekday];
  basis = std::max(basis, other.basis);
  return *this;
}

std::string Rate::display() const {
  if (basis == Basis::Continuous) return "continuously";
  if (per_day() <= 1 && longest_gap > kSecondsPerDay) return display_rare(*this);
  const std::string times = whole(per_day()) == 1 ? "once" : count_of(whole(per_day()), "time");
  return (basis == Basis::Estimate ? "about " : "") + times + " a day";
}

std::string display_duration(double seconds) {
  constexpr std::pair<double, std::string_view> kUnits[] = {
      {kSecondsPerDay, "day"}, {3'600, "hour"}, {60, "minute"}};
  for (const auto& [length, unit] : kUnits) {
    if (std::fmod(std::round(seconds), length) == 0) return count_of(whole(seconds / length), unit);
  }
  return count_of(whole(seconds), "second");
}

}  // namespace pipelint::graph
