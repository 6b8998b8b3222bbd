// Instants and durations, both in microseconds.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace sketchdb {

using Time = int64_t;  // Since 1970-01-01T00:00:00Z.
using Duration = int64_t;

constexpr Duration kSecond = 1'000'000;
constexpr Duration kMinute = 60 * kSecond;
constexpr Duration kHour = 60 * kMinute;
constexpr Duration kDay = 24 * kHour;
constexpr Duration kWeek = 7 * kDay;

// Beyond any date that can be written, and far enough from overflow to do arithmetic on.
constexpr Time kEndOfTime = Time{1} << 61U;
constexpr Time kStartOfTime = -kEndOfTime;

using Clock = std::function<Time()>;
Time system_time();

// From `from` up to, but not including, `to`.
struct Span {
  Time from = kEndOfTime;
  Time to = kStartOfTime;

  bool empty() const { return from >= to; }
  bool contains(Time time) const { return from <= time && time < to; }
  Span overlap(Span other) const { return {std::max(from, other.from), std::min(to, other.to)}; }
  bool overlaps(Span other) const { return !overlap(other).empty(); }
  // Grows to hold `other` too.
  void cover(Span other) {
    from = std::min(from, other.from);
    to = std::max(to, other.to);
  }
  bool operator==(const Span&) const = default;
};

// A length on the local calendar: a number of months, or else a fixed width.
struct Period {
  Duration width = 0;
  int months = 0;

  bool operator==(const Period&) const = default;
};

// "5m", "90d", "1 hour", "3 months". Nothing if it is not one, is zero, or passes 1,000 years.
std::optional<Period> parse_period(std::string_view text);

// The same without months, a year being 365 days. Throws UsageError, which names `what`.
Duration parse_duration(std::string_view text, std::string_view what);

// "5m", "90d": the largest unit that divides it.
std::string format_duration(Duration duration);

// "minute", "hour", "day", "week", otherwise as format_duration.
std::string width_name(Duration width);

}  // namespace sketchdb
