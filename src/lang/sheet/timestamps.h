// Dates and times as Snowflake and spreadsheets spell them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"

namespace pipelint::sheet {

struct Timestamp {
  int year = 0;
  int month = 0;
  int day = 0;
  std::optional<int> hour;
  bool may_be_swapped = false;  // `3/2/2026`: `month` is its first number, and `day` its second
  int minute = 0;
  int second = 0;
  std::optional<int> offset_minutes;  // from UTC

  int64_t seconds() const;  // since 1970, in UTC if it has an offset
  bool is_valid() const;
  std::string date() const;  // "2026-03-02"
};

// As it is written: a time zone is not applied.
std::optional<Timestamp> parse_timestamp(std::string_view text);

struct WrittenTime {
  Timestamp time;
  std::string spelling;
  Span span;
};

// Both throw a UserError that names the line.
WrittenTime read_time(const SourceFile& file, std::string_view text, Span span);

// One date whose day is past the twelfth settles the order of day and month for the whole file.
void settle_dates(const SourceFile& file, std::vector<WrittenTime>& times);

}  // namespace pipelint::sheet
