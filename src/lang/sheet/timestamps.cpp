#include "lang/sheet/timestamps.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <charconv>
#include <chrono>
#include <cmath>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "base/utc.h"

namespace pipelint::sheet {
namespace {

// A run of digits or of letters, with the character that follows it.
struct Field {
  std::string_view text;
  char next = '\0';

  bool is_number() const { return is_digit(text[0]); }
  int number() const {
    int value = -1;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
  }
};

std::vector<Field> fields_of(std::string_view text) {
  std::vector<Field> fields;
  for (size_t at = 0; at < text.size();) {
    const size_t begin = at;
    const auto same_class = is_digit(text[at]) ? is_digit : is_letter;
    while (at < text.size() && same_class(text[at])) ++at;
    if (at == begin) {
      ++at;
    } else {
      fields.push_back({text.substr(begin, at - begin), at < text.size() ? text[at] : '\0'});
    }
  }
  return fields;
}

int month_named(std::string_view word) {
  constexpr std::string_view kMonths = "jan feb mar apr may jun jul aug sep oct nov dec";
  const size_t found = word.size() >= 3 ? kMonths.find(word.substr(0, 3)) : std::string_view::npos;
  return found != std::string_view::npos ? static_cast<int>(found / 4) + 1 : 0;
}

int full_year(const Field& field) { return field.text.size() == 2 ? 2000 + field.number() : field.number(); }

Timestamp after_1970(double seconds) {
  const std::chrono::year_month_day date(
      std::chrono::sys_days(std::chrono::days(std::lround(std::floor(seconds / kSecondsPerDay)))));
  return {static_cast<int>(date.year()),
          static_cast<int>(static_cast<unsigned>(date.month())),
          static_cast<int>(static_cast<unsigned>(date.day())),
          static_cast<int>(std::fmod(seconds, kSecondsPerDay) / 3'600),
          false,
          static_cast<int>(std::fmod(seconds, 3'600) / 60),
          static_cast<int>(std::fmod(seconds, 60))};
}

// A spreadsheet's serial day, or a Unix time in seconds or their thousandths.
std::optional<Timestamp> from_number(double number) {
  constexpr double kSerialOf1970 = 25'569;
  if (number > 40'000 && number < 80'000)
    return after_1970(std::round((number - kSerialOf1970) * 1'440) * 60);
  while (number >= 1e12) number /= 1'000;
  return number >= 1e9 && number < 5e9 ? std::optional(after_1970(number)) : std::nullopt;
}

std::optional<Timestamp> date_of(const std::vector<Field>& numbers, int month) {
  if (month != 0 && numbers.size() >= 2) {
    const bool year_first = numbers[0].text.size() == 4;
    return Timestamp{full_year(numbers[year_first ? 0 : 1]), month, numbers[year_first ? 1 : 0].number()};
  }
  if (numbers.size() == 1 && numbers[0].text.size() == 8) {
    const int digits = numbers[0].number();
    return Timestamp{digits / 10'000, digits / 100 % 100, digits % 100};
  }
  if (numbers.size() != 3) return std::nullopt;
  if (numbers[0].text.size() == 4)
    return Timestamp{numbers[0].number(), numbers[1].number(), numbers[2].number()};
  // With dots, the day comes first everywhere.
  if (numbers[0].next == '.')
    return Timestamp{full_year(numbers[2]), numbers[1].number(), numbers[0].number()};
  return Timestamp{full_year(numbers[2]), numbers[0].number(), numbers[1].number(), std::nullopt, true};
}

void read_clock(const std::string& lower, Timestamp& timestamp) {
  static const RE2 clock(R"(\d:(\d\d)(?::(\d\d))?)");
  static const RE2 zone(
      R"(\d:\d\d[\d:.,]*\s*(?:[ap]m)?\s*(?:(z|utc|gmt)|(?:utc|gmt)?([-+])(\d\d?):?(\d\d)?)(?:$|\s))");
  const auto number = [](const std::string& digits) { return digits.empty() ? 0 : std::stoi(digits); };
  std::string hours;
  std::string minutes;
  std::string seconds;
  std::string sign;
  if (RE2::PartialMatch(lower, clock, &minutes, &seconds))
    std::tie(timestamp.minute, timestamp.second) = std::pair(number(minutes), number(seconds));
  if (RE2::PartialMatch(lower, zone, nullptr, &sign, &hours, &minutes))
    timestamp.offset_minutes = (sign == "-" ? -1 : 1) * (number(hours) * 60 + number(minutes));
}

}  // namespace

int64_t Timestamp::seconds() const {
  const std::chrono::sys_days date(std::chrono::year(year) / month / day);
  const int64_t hours = int64_t{date.time_since_epoch().count()} * 24 + hour.value_or(0);
  return (hours * 60 + minute - offset_minutes.value_or(0)) * 60 + second;
}

bool Timestamp::is_valid() const {
  const bool in_range = year >= 1970 && year <= 9999 && month >= 1 && month <= 12 && day >= 1 && day <= 31;
  return in_range && hour.value_or(0) >= 0 && hour.value_or(0) < 24 && minute < 60 && second <= 60 &&
         (std::chrono::year(year) / month / day).ok();
}

std::string Timestamp::date() const { return fmt::format("{}-{:02}-{:02}", year, month, day); }

std::optional<Timestamp> parse_timestamp(std::string_view text) {
  const std::string lower = to_lower(trim(text));
  static const RE2 plain(R"((\d+\.?\d*(?:e\+?\d+)?))");
  double number = 0;
  if (RE2::FullMatch(replace_all(lower, ",", "."), plain, &number) && !(lower.size() == 8 && number > 1e7))
    return from_number(number);
  std::vector<Field> numbers;
  int month = 0;
  std::optional<int> hour;
  for (const Field& field : fields_of(lower)) {
    if (!field.is_number()) {
      if (month == 0) month = month_named(field.text);
      if (hour && (field.text == "am" || field.text == "pm"))
        hour = *hour % 12 + (field.text == "pm" ? 12 : 0);
    } else if (!hour && (field.next == ':' || numbers.size() == (month != 0 ? 2 : 3))) {
      hour = field.number();
    } else if (!hour ||
               (month != 0 && numbers.size() == 1 && field.text.size() == 4 && field.number() > 1970)) {
      numbers.push_back(field);
    }
  }
  std::optional<Timestamp> timestamp = date_of(numbers, month);
  if (!timestamp) return std::nullopt;
  timestamp->hour = hour;
  read_clock(lower, *timestamp);
  return timestamp;
}

WrittenTime read_time(const SourceFile& file, std::string_view text, Span span) {
  const std::optional<Timestamp> time = parse_timestamp(text);
  if (!time)
    throw error_at(file, span.begin,
                   fmt::format("cannot read `{}` as a time; write it as 2026-03-02 07:00", text));
  return {*time, std::string(text), span};
}

void settle_dates(const SourceFile& file, std::vector<WrittenTime>& times) {
  bool day_first = false;
  bool month_first = false;
  for (const WrittenTime& written : times) {
    day_first |= written.time.may_be_swapped && written.time.month > 12;
    month_first |= written.time.may_be_swapped && written.time.day > 12;
  }
  for (auto& [time, spelling, span] : times) {
    if (time.may_be_swapped && day_first == month_first && time.day != time.month) {
      throw error_at(
          file, span.begin,
          fmt::format("the date in `{}` is ambiguous: the day or the month may come first; save the "
                      "export with dates as YYYY-MM-DD",
                      spelling));
    }
    if (time.may_be_swapped && day_first) std::swap(time.day, time.month);
    if (!time.is_valid()) throw error_at(file, span.begin, fmt::format("`{}` is not a valid time", spelling));
  }
}

}  // namespace pipelint::sheet
