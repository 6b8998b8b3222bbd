#include "model/calendar.h"

#include <cctz/time_zone.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "model/text.h"
#include "sketches/error.h"

namespace sketchdb {
namespace {

namespace chrono = std::chrono;

// 2000-01-03, a Monday. Fixed periods are counted from it.
constexpr Time kOrigin = 10'959 * kDay;
constexpr Time kLastEra = 84'000 * kDay;  // Near the year 2200.

int64_t floor_to(int64_t value, int64_t step) { return value - (value % step + step) % step; }

chrono::year_month_day date_of(Time local) {
  return chrono::sys_days(chrono::days(floor_to(local, kDay) / kDay));
}

Time midnight(chrono::year_month_day date) {
  return chrono::sys_days(date).time_since_epoch().count() * kDay;
}

// The period around a reading of the local clock, in readings of that clock.
Span local_period(Time local, Period period) {
  if (period.months == 0) {
    const Time start = floor_to(local - kOrigin, period.width) + kOrigin;
    return {start, start + period.width};
  }
  const chrono::year_month_day date = date_of(local);
  const int month = int{date.year()} * 12 + static_cast<int>(unsigned{date.month()}) - 1;
  const auto start = chrono::year(0) / 1 / 1 + chrono::months(floor_to(month, period.months));
  return {midnight(start), midnight(start + chrono::months(period.months))};
}

std::string format_local(Time local, char separator) {
  const chrono::year_month_day date = date_of(local);
  const Duration of_day = local - floor_to(local, kDay);
  std::string text =
      fmt::format("{:04}-{:02}-{:02}{}{:02}:{:02}:{:02}.{:06}", int{date.year()},
                  unsigned{date.month()}, unsigned{date.day()}, separator, of_day / kHour,
                  of_day % kHour / kMinute, of_day % kMinute / kSecond, of_day % kSecond);
  if (text.ends_with("000")) text.resize(text.size() - 3);
  if (text.ends_with(".000")) text.resize(text.size() - 4);
  return text;
}

std::string format_offset(Duration offset) {
  return fmt::format("{}{:02}:{:02}", offset < 0 ? '-' : '+', std::abs(offset) / kHour,
                     std::abs(offset) % kHour / kMinute);
}

}  // namespace

std::optional<Time> start_of_date(int year, unsigned month, unsigned day) {
  const auto date = chrono::year(year) / chrono::month(month) / chrono::day(day);
  return date.ok() ? std::optional(midnight(date)) : std::nullopt;
}

Calendar::Calendar(std::string zone) : zone_(std::move(zone)) {
  // cctz also takes paths and the host's own zone, which would mean something else on each host.
  const bool portable = !zone_.empty() && zone_[0] >= 'A' && zone_[0] <= 'Z' &&
                        zone_.find_first_of(".:") == std::string::npos;
  cctz::time_zone rules;
  if (!portable || !cctz::load_time_zone(zone_, &rules)) {
    throw UsageError(fmt::format(
        "unknown time zone {}; write an IANA name such as UTC or Europe/Berlin", quote(zone_)));
  }
  auto at = rules.lookup(cctz::civil_second(1800)).pre;
  eras_.push_back({kStartOfTime, rules.lookup(at).offset * kSecond});
  cctz::time_zone::civil_transition change;
  while (eras_.back().start < kLastEra && rules.next_transition(at, &change)) {
    at = rules.lookup(change.to).trans;
    eras_.push_back({at.time_since_epoch().count() * kSecond, rules.lookup(at).offset * kSecond});
  }
}

size_t Calendar::era_at(Time time) const {
  const auto after =
      std::ranges::upper_bound(eras_.begin() + 1, eras_.end(), time, {}, &Era::start);
  return static_cast<size_t>(after - eras_.begin()) - 1;
}

bool Calendar::starts_bucket(Time time, Period period) const {
  const Time local = to_local(time);
  const Span now = local_period(local, period);
  const bool under_a_day = period.months == 0 && period.width < kDay;
  return !now.contains(to_local(time - 1)) || (under_a_day && local == now.from);
}

Span Calendar::bucket(Time time, Period period) const {
  const size_t era = era_at(time);
  const Span local = local_period(time + eras_[era].offset, period);
  size_t first = era;
  while (first > 0 && local.from - eras_[first].offset <= eras_[first].start &&
         !starts_bucket(eras_[first].start, period)) {
    --first;
  }
  size_t last = era;
  const auto end_of = [&](size_t i) {
    return i + 1 < eras_.size() ? eras_[i + 1].start : kEndOfTime;
  };
  while (local.to - eras_[last].offset >= end_of(last) && !starts_bucket(end_of(last), period)) {
    ++last;
  }
  return {std::max(local.from - eras_[first].offset, eras_[first].start),
          std::min(local.to - eras_[last].offset, end_of(last))};
}

Time Calendar::from_local(Time local) const {
  size_t era = era_at(local - 2 * kDay);
  // A reading that the clock skipped keeps the offset from before the jump.
  while (era + 1 < eras_.size() &&
         local - std::max(eras_[era].offset, eras_[era + 1].offset) >= eras_[era + 1].start) {
    ++era;
  }
  return local - eras_[era].offset;
}

Time Calendar::shift(Time time, Period period, int sign) const {
  if (period.width % kDay != 0) return time + sign * period.width;
  const Time local = to_local(time);
  chrono::year_month_day date = date_of(local) + chrono::months(sign * period.months);
  if (!date.ok()) date = date.year() / date.month() / chrono::last;
  return from_local(midnight(date) + (local - floor_to(local, kDay)) + sign * period.width);
}

std::string Calendar::rfc3339(Time time) const {
  Duration offset = to_local(time) - time;
  if (offset % kMinute != 0) offset = 0;  // Old local mean times have seconds, which it cannot say.
  return format_local(time + offset, 'T') + (offset == 0 ? "Z" : format_offset(offset));
}

std::string Calendar::literal(Time time) const {
  const Time local = to_local(time);
  std::string text = format_local(local, ' ');
  if (is_repeat(time)) return text + format_offset(local - time);
  if (local % kMinute == 0) text.resize(text.size() - (local % kDay == 0 ? 9 : 3));
  return text;
}

std::string Calendar::label(Time start, Period period, bool with_offset) const {
  const Time local = to_local(start);
  std::string text = format_local(local, ' ');
  if (period.width % kDay == 0) return text.substr(0, text.find(' '));
  if (period.width % kMinute == 0) text.resize(text.rfind(':'));
  return with_offset ? text + format_offset(local - start) : text;
}

}  // namespace sketchdb
