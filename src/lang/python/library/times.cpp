#include <fmt/core.h>

#include <array>
#include <charconv>
#include <chrono>
#include <cmath>

#include "base/text.h"
#include "base/utc.h"
#include "lang/python/eval/faults.h"
#include "lang/python/library/library.h"

// datetime, pendulum and relativedelta. A value keeps its type even when its fields are unknown.
namespace pipelint::python::eval {
namespace {

using Type = Time::Type;

constexpr int64_t kSecond = 1'000'000;
constexpr int64_t kDay = kSecondsPerDay * kSecond;
constexpr double kMaxMicroseconds = 3e17;  // about the year 9999

constexpr std::array<std::string_view, 7> kFieldNames = {"year",   "month",  "day",        "hour",
                                                         "minute", "second", "microsecond"};
using Fields = std::array<int64_t, kFieldNames.size()>;

std::optional<int64_t> from_fields(const Fields& f) {
  constexpr Fields kLargest = {9999, 12, 31, 23, 59, 59, kSecond - 1};
  for (size_t i = 0; i < f.size(); ++i) {
    if (f[i] < 0 || f[i] > kLargest[i]) return std::nullopt;
  }
  const auto date =
      std::chrono::year(static_cast<int>(f[0])) / static_cast<int>(f[1]) / static_cast<int>(f[2]);
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count() * kDay +
         ((f[3] * 60 + f[4]) * 60 + f[5]) * kSecond + f[6];
}

int64_t whole_days(int64_t microseconds) { return microseconds / kDay - (microseconds % kDay < 0 ? 1 : 0); }

Fields to_fields(int64_t microseconds) {
  const std::chrono::year_month_day date(std::chrono::sys_days(std::chrono::days(whole_days(microseconds))));
  const int64_t rest = microseconds - whole_days(microseconds) * kDay;
  const int64_t seconds = rest / kSecond;
  return {static_cast<int>(date.year()),
          static_cast<unsigned>(date.month()),
          static_cast<unsigned>(date.day()),
          seconds / 3600,
          seconds / 60 % 60,
          seconds % 60,
          rest % kSecond};
}

Span clock_of(const Value& value) {
  if (const auto* time = value.as<Time>()) return time->clock;
  return value.is_unknown() ? value.as<Unknown>()->clock : Span();
}

Value make_time(Machine& m, Type type, std::optional<int64_t> microseconds, bool has_zone, Span clock,
                Span span) {
  Time time;
  time.type = type;
  if (microseconds && std::fabs(static_cast<double>(*microseconds)) < kMaxMicroseconds)
    time.microseconds = microseconds;
  time.has_zone = has_zone;
  time.clock = clock;
  return m.time(time, span);
}

std::optional<Drift> drift_of(const Value& value) {
  const auto* time = value.as<Time>();
  return time != nullptr ? time->drift : std::nullopt;
}

// `time` is newly made.
Value drifting(const Value& time, std::optional<Drift> drift) {
  time.as<Time>()->drift = drift;
  return time;
}

std::optional<Drift> shifted(std::optional<Drift> drift, std::optional<int64_t> microseconds, bool is_back) {
  if (!drift || !microseconds) return std::nullopt;
  drift->seconds += static_cast<double>(is_back ? -*microseconds : *microseconds) / kSecond;
  return drift;
}

std::optional<Drift> at_midnight(std::optional<Drift> drift) {
  if (!drift) return std::nullopt;
  return Drift{std::floor(drift->seconds / kSecondsPerDay) * kSecondsPerDay, true};
}

// It derives from the clock if any argument does.
Value result(const Args& a, Type type, std::optional<int64_t> microseconds, bool has_zone = false) {
  Span clock;
  for (const std::vector<Argument>* arguments : {&a.call.positional, &a.call.keywords}) {
    for (const Argument& argument : *arguments) {
      if (!clock) clock = clock_of(argument.value);
      a.m.note_needed(argument.value);
    }
  }
  return make_time(a.m, type, microseconds, has_zone, clock, a.span);
}

std::optional<int64_t> with_fields(const Args& a, size_t first, Fields fields) {
  for (size_t i = 0; i < fields.size(); ++i) {
    const Value given = a.get(first + i, kFieldNames[i]);
    if (!given.is(Kind::Absent)) fields[i] = given.as_int().value_or(-1);
  }
  return from_fields(fields);
}

// False if one is not among `names`.
bool check_keywords(const Args& a, const std::vector<std::string>& names) {
  for (const Argument& keyword : a.call.keywords) {
    if (has_item(names, keyword.name) || keyword.value.is(Kind::Absent)) continue;
    report_operation(a.m, {}, fmt::format("`{}` has no parameter `{}`", a.name, keyword.name),
                     did_you_mean(keyword.name, names).value_or("it takes " + quoted_list(names)), a.span);
    return false;
  }
  return true;
}

void check_fields(const Args& a) {
  std::vector<std::string> names(kFieldNames.begin(), kFieldNames.end());
  names.insert(names.end(),
               {"fold", a.name.starts_with("pendulum") ? "tz" : "tzinfo", "raise_on_unknown_times"});
  if (a.m.options.may_have_pendulum_1 && !has_item(names, "tzinfo")) names.emplace_back("tzinfo");
  if (!check_keywords(a, names)) return;
  const auto refuse = [&](std::string message) {
    report_operation(a.m, {}, std::move(message),
                     "give the year, month and day, in that order, as whole numbers", a.span);
  };
  Fields fields = {2000, 1, 1};  // a leap year, and a long month
  for (size_t i = 0; i < fields.size(); ++i) {
    const Value given = a.get(i, kFieldNames[i]);
    if (given.is(Kind::Absent) && i < 3)
      return refuse(fmt::format("`{}` is not given the {}", a.name, kFieldNames[i]));
    if (is_plain_data(given) && !given.as_int())
      return refuse(fmt::format("the {} cannot be {}", kFieldNames[i], describe_type(given)));
    fields[i] = given.as_int().value_or(fields[i]);
    if (fields[0] == 0 || !from_fields(fields))
      return refuse(fmt::format("the {} {} is out of range", kFieldNames[i], fields[i]));
  }
}

std::string_view zone_name(const Value& zone) {
  const auto* time = zone.as<Time>();
  return time != nullptr ? time->zone : zone.text().value_or("");
}

Value moment(const Args& a) {
  check_fields(a);
  const bool is_pendulum = a.name.starts_with("pendulum");
  const Value made = result(a, a.is("date") ? Type::Date : Type::DateTime, with_fields(a, 0, {}),
                            is_pendulum || !a.omits(7, "tzinfo"));
  const Value zone = a.get(7, is_pendulum ? "tz" : "tzinfo");
  made.as<Time>()->zone = is_pendulum && zone.is(Kind::Absent) ? "UTC" : zone_name(zone);
  return made;
}

Value time_zone(const Args& a) {
  const Value made = result(a, Type::Zone, std::nullopt);
  if (a.call.keywords.empty()) made.as<Time>()->zone = a.size() == 0 ? "UTC" : zone_name(a[0]);
  return made;
}

Value now(const Args& a) {
  const bool has_zone = a.name.starts_with("pendulum") || !a.omits(0, "tz");
  const bool is_date = a.is("today");
  return drifting(
      make_time(a.m, is_date ? Type::Date : Type::DateTime, std::nullopt, has_zone, a.span, a.span),
      Drift{.from_midnight = is_date});
}

template <int kDays>
Value midnight_in(const Args& a) {
  return drifting(make_time(a.m, Type::DateTime, std::nullopt, true, a.span, a.span),
                  shifted(Drift{.from_midnight = true}, kDays * kDay, false));
}

Value timestamp_now(const Args& a) {
  const Value seconds = a.m.unknown("the clock", a.span);
  seconds.as<Unknown>()->clock = a.span;
  return seconds;
}

// Nothing for a unit of no fixed length, such as months. The first `skipped` arguments are no part of it.
std::optional<int64_t> length_of(const Args& a, size_t skipped = 0) {
  constexpr std::pair<std::string_view, int64_t> kUnits[] = {
      {"days", kDay},         {"seconds", kSecond},      {"microseconds", 1},
      {"milliseconds", 1000}, {"minutes", 60 * kSecond}, {"hours", 3600 * kSecond},
      {"weeks", 7 * kDay}};
  double total = 0;
  size_t used = skipped;
  for (size_t i = 0; i < std::size(kUnits); ++i) {
    const Value given = a.get(i + skipped, kUnits[i].first);
    if (given.is(Kind::Absent)) continue;
    if (!given.as_number()) return std::nullopt;
    total += *given.as_number() * static_cast<double>(kUnits[i].second);
    ++used;
  }
  if (used != a.size() + a.call.keywords.size() || !(std::fabs(total) < kMaxMicroseconds))
    return std::nullopt;
  return std::llround(total);
}

Value duration(const Args& a) {
  std::vector<std::string> units{"days",    "seconds", "microseconds", "milliseconds",
                                 "minutes", "hours",   "weeks"};
  if (a.name.starts_with("pendulum")) units.insert(units.end(), {"months", "years"});
  check_keywords(a, units);
  for (const Argument& keyword : a.call.keywords) {
    if (is_plain_data(keyword.value) && !keyword.value.as_number())
      report_operation(a.m, {keyword.value},
                       fmt::format("`{}` cannot be {}", keyword.name, describe_type(keyword.value)),
                       "give a number", a.span);
  }
  return result(a, Type::Duration, length_of(a));
}

Value parse(const Args& a) {
  const bool is_iso = !a.is("strptime") || is_one_of(a.text(1).value_or(""),
                                                     {"%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S"});
  const Value parsed = a.text(0) && is_iso ? parse_time(a.m, *a.text(0), a.span) : Value();
  if (a.text(0) == "now") return now(a);
  const Type type = a.name.starts_with("datetime.date.") ? Type::Date : Type::DateTime;
  const bool is_known = parsed.is(Kind::Time);
  return result(a, type, is_known ? parsed.as<Time>()->microseconds : std::nullopt,
                a.name.starts_with("pendulum") || !is_known || parsed.as<Time>()->has_zone);
}

template <Type kType>
Value typed(const Args& a) {
  return result(a, kType, std::nullopt);
}

template <Value (*kMethod)(const Args&, const Time&)>
Value on_time(const Args& a) {
  const auto* time = a[0].as<Time>();
  return time != nullptr ? kMethod(a, *time) : Value();
}

Value field(const Args& a, const Time& time) {
  if (!time.microseconds) return {};
  if (time.type == Type::Duration) {
    const int64_t days = whole_days(*time.microseconds);
    if (a.is("total_seconds")) return Value::real(static_cast<double>(*time.microseconds) / kSecond, a.span);
    return Value::integer(a.is("days") ? days : (*time.microseconds - days * kDay) / kSecond, a.span);
  }
  for (size_t i = 0; i < kFieldNames.size(); ++i) {
    if (a.is(kFieldNames[i])) return Value::integer(to_fields(*time.microseconds)[i], a.span);
  }
  return {};
}

Value replace(const Args& a, const Time& time) {
  const bool has_zone = a.keyword("tzinfo").is(Kind::Absent) ? time.has_zone : !a.lacks("tzinfo");
  const auto sets = [&](std::string_view name) { return !a.keyword(name).is(Kind::Absent); };
  std::optional<Drift> drift = time.drift;
  if (sets("hour")) drift = at_midnight(drift);
  if (a.size() > 1 || sets("year") || sets("month") || sets("day") || (sets("minute") && !sets("hour")))
    drift.reset();
  const auto microseconds =
      time.microseconds ? with_fields(a, 1, to_fields(*time.microseconds)) : std::nullopt;
  return drifting(result(a, time.type, microseconds, has_zone), drift);
}

std::optional<Drift> drift_after_move(const Args& a, const Time& time) {
  if (a.is("add") || a.is("subtract"))
    return shifted(time.drift, a.size() == 1 ? length_of(a, 1) : std::nullopt, a.is("subtract"));
  if (a.is("start_of")) return a.text(1, "unit") == "day" ? at_midnight(time.drift) : std::nullopt;
  if (a.is("localize")) return drift_of(a[1]);
  return a.is("set") || a.is("end_of") ? std::nullopt : time.drift;
}

// Some other moment, by rules that take a calendar or a zone's history.
Value moved(const Args& a, const Time& time) {
  return drifting(
      result(a, time.type == Type::Zone ? Type::DateTime : time.type, std::nullopt, time.has_zone),
      drift_after_move(a, time));
}

Value date_part(const Args& a, const Time& time) {
  const auto day = time.microseconds ? std::optional(whole_days(*time.microseconds) * kDay) : std::nullopt;
  return drifting(result(a, Type::Date, day), at_midnight(time.drift));
}

Value combine(const Args& a) { return drifting(typed<Type::DateTime>(a), at_midnight(drift_of(a[0]))); }

Value format_time(const Args& a, const Time& time) {
  if (a.is("strftime"))
    return a.text(1, "format") ? time_text(a.m, a[0], a.text(1, "format"), a.span) : Value();
  const Value text = time_text(a.m, a[0], std::nullopt, a.span);
  return a.size() == 1 && a.call.keywords.empty() && text.text() && time.type != Type::Duration
             ? a.string(replace_all(*text.text(), " ", "T"))
             : Value();
}

constexpr Primitive kTimePrimitives[] = {
    {"datetime.datetime", moment, Mode::Split},
    {"datetime.date", moment, Mode::Split},
    {"pendulum.datetime", moment, Mode::Split},
    {"datetime.datetime.now", now, Mode::Split},
    {"datetime.date.today", now},
    {"pendulum.now", now, Mode::Split},
    {"pendulum.yesterday", midnight_in<-1>, Mode::Split},
    {"pendulum.today", midnight_in<0>, Mode::Split},
    {"pendulum.tomorrow", midnight_in<1>, Mode::Split},
    {"time.time", timestamp_now},
    {"datetime.timedelta", duration, Mode::Split},
    {"pendulum.duration", duration, Mode::Split},
    {"datetime.time", typed<Type::TimeOfDay>, Mode::Split},
    {"datetime.timezone", time_zone, Mode::Split},
    {"dateutil.relativedelta.relativedelta", typed<Type::RelativeDelta>, Mode::Split},
    {"datetime.datetime.combine", combine, Mode::Split},
    {"datetime.datetime.fromtimestamp", typed<Type::DateTime>, Mode::Split},
    {"pendulum.from_format", typed<Type::DateTime>, Mode::Split},
    {"pendulum.from_timestamp", typed<Type::DateTime>, Mode::Split},
    {"pendulum.instance", typed<Type::DateTime>, Mode::Split},
    {"datetime.date.fromisoformat", parse, Mode::Split},
    {"datetime.datetime.fromisoformat", parse, Mode::Split},
    {"datetime.datetime.strptime", parse, Mode::Split},
    {"pendulum.parse", parse, Mode::Split},
    {"moment.year", on_time<field>, Mode::Property},
    {"moment.month", on_time<field>, Mode::Property},
    {"moment.day", on_time<field>, Mode::Property},
    {"moment.hour", on_time<field>, Mode::Property},
    {"moment.minute", on_time<field>, Mode::Property},
    {"moment.second", on_time<field>, Mode::Property},
    {"moment.days", on_time<field>, Mode::Property},
    {"moment.seconds", on_time<field>, Mode::Property},
    {"moment.total_seconds", on_time<field>},
    {"moment.replace", on_time<replace>, Mode::Split},
    {"moment.date", on_time<date_part>},
    {"moment.time", typed<Type::TimeOfDay>},
    {"moment.add", on_time<moved>, Mode::Split},
    {"moment.subtract", on_time<moved>, Mode::Split},
    {"moment.start_of", on_time<moved>, Mode::Split},
    {"moment.end_of", on_time<moved>, Mode::Split},
    {"moment.set", on_time<moved>, Mode::Split},
    {"moment.astimezone", on_time<moved>, Mode::Split},
    {"moment.in_timezone", on_time<moved>, Mode::Split},
    {"moment.in_tz", on_time<moved>, Mode::Split},
    {"moment.localize", on_time<moved>, Mode::Split},
    {"moment.strftime", on_time<format_time>},
    {"moment.isoformat", on_time<format_time>},
};

bool is_length(const Time* time) {
  return time != nullptr && (time->type == Type::Duration || time->type == Type::RelativeDelta);
}

Value scaled(Machine& m, const Time& length, double factor, Span span) {
  const double product = static_cast<double>(length.microseconds.value_or(0)) * factor;
  const bool is_known = length.microseconds && std::fabs(product) < kMaxMicroseconds;
  return make_time(m, length.type, is_known ? std::optional<int64_t>(std::llround(product)) : std::nullopt,
                   false, length.clock, span);
}

}  // namespace

Value time_operation(Machine& m, Operator op, const Value& left, const Value& right, Span span) {
  const Time* a = left.as<Time>();
  const Time* b = right.as<Time>();
  if (op == Operator::Multiply && is_length(b) && a == nullptr)
    return time_operation(m, op, right, left, span);
  if (is_length(a) && right.as_number() && (op == Operator::Multiply || op == Operator::Divide)) {
    return scaled(m, *a, op == Operator::Multiply ? *right.as_number() : 1 / *right.as_number(), span);
  }
  if (op != Operator::Add && op != Operator::Subtract) return {};
  const Span clock = clock_of(left) ? clock_of(left) : clock_of(right);
  if (a == nullptr || b == nullptr) {
    const Value unknown = m.derived(a == nullptr ? left : right, span);
    unknown.as<Unknown>()->clock = clock;
    return unknown;
  }
  if (op == Operator::Add && is_length(a) && !is_length(b)) return time_operation(m, op, right, left, span);

  std::optional<int64_t> microseconds;
  if (a->microseconds && b->microseconds && !a->has_zone && !b->has_zone) {
    const int64_t change =
        a->type == Type::Date && is_length(b) ? whole_days(*b->microseconds) * kDay : *b->microseconds;
    microseconds = *a->microseconds + (op == Operator::Add ? change : -change);
  }
  if (!is_length(b)) return make_time(m, Type::Duration, microseconds, false, clock, span);
  return drifting(make_time(m, a->type, microseconds, a->has_zone, clock, span),
                  shifted(a->drift, b->microseconds, op == Operator::Subtract));
}

Value time_text(Machine& m, const Value& time, std::optional<std::string_view> format, Span span) {
  const Time& moment = *time.as<Time>();
  const Value unknown = unknown_text(m, m.unknown(moment.clock ? "the clock" : "a time as text", span), span);
  unknown.as<Unknown>()->clock = moment.clock;
  if (!moment.microseconds || moment.type > Type::DateTime) return unknown;
  const Fields fields = to_fields(*moment.microseconds);
  if (fields[0] < 1000 || (!format && (moment.has_zone || fields[6] != 0))) return unknown;
  const std::string_view pattern =
      format.value_or(moment.type == Type::Date ? "%Y-%m-%d" : "%Y-%m-%d %H:%M:%S");
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '%') {
      text += pattern[i];
      continue;
    }
    const size_t index =
        ++i < pattern.size() ? std::string_view("YmdHMS").find(pattern[i]) : std::string_view::npos;
    if (index == std::string_view::npos) return unknown;
    text += fmt::format("{:02}", fields[index]);
  }
  return m.string(text, span);
}

Value parse_time(Machine& m, std::string_view iso, Span span) {
  constexpr std::array<std::string_view, 6> kSeparators = {"", "-", "-", "T ", ":", ":"};
  Fields fields = {};
  size_t count = 0;
  for (; count < kSeparators.size() && !iso.empty(); ++count) {
    if (count > 0 && !contains(kSeparators[count], iso.substr(0, 1))) break;
    iso.remove_prefix(count > 0 ? 1 : 0);
    iso.remove_prefix(static_cast<size_t>(
        std::from_chars(iso.data(), iso.data() + iso.size(), fields[count]).ptr - iso.data()));
  }
  const std::optional<int64_t> microseconds = from_fields(fields);
  if (!microseconds || (count == 3 && !iso.empty())) return {};
  return make_time(m, count == 3 ? Type::Date : Type::DateTime,
                   iso.starts_with('.') ? std::nullopt : microseconds, !iso.empty(), {}, span);
}

Primitives time_primitives() { return kTimePrimitives; }

}  // namespace pipelint::python::eval
