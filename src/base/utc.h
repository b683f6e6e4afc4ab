// The time now, and moments as ISO 8601 text in UTC.
#pragma once

#include <cstdint>
#include <string>

namespace pipelint {

inline constexpr int64_t kSecondsPerDay = 86'400;

// Since 1970.
int64_t seconds_now();

// "2026-03-02T09:30:00Z".
std::string utc_timestamp(int64_t seconds);

// "2026-03-02".
std::string utc_today();

}  // namespace pipelint
