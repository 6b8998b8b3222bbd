// A file's time zone: its local clock, and the buckets cut on it. Safe to share between threads.
#pragma once

#include <string>
#include <vector>

#include "model/time.h"

namespace sketchdb {

class Calendar {
 public:
  // Throws UsageError unless `zone` is an IANA name.
  explicit Calendar(std::string zone);

  const std::string& zone() const { return zone_; }

  // The bucket that holds `time`. A bucket lasts while the clock stays within one period, so days
  // have 23 to 25 hours. A clock set back to the start of a period under a day begins a new bucket.
  // Weeks start on Monday.
  Span bucket(Time time, Period period) const;

  // The instant at which the clock shows `local`: the first, if it does so twice.
  Time from_local(Time local) const;

  // Days and months move the local date and keep the time of day.
  Time shift(Time time, Period period, int sign) const;

  // RFC 3339 with the zone's offset.
  std::string rfc3339(Time time) const;

  // As short as it can be written in SQL: "2026-06-01", "2026-06-01 12:00", "2026-06-01 12:00:07".
  std::string literal(Time time) const;

  // The start of a bucket, in one form for all buckets of that period.
  std::string label(Time start, Period period, bool with_offset) const;

  // Whether the clock has shown this reading before, so that only its offset tells them apart.
  bool is_repeat(Time time) const { return from_local(to_local(time)) != time; }

 private:
  // The offset from UTC that holds from `start` until the next era.
  struct Era {
    Time start;
    Duration offset;
  };

  size_t era_at(Time time) const;
  Time to_local(Time time) const { return time + eras_[era_at(time)].offset; }
  bool starts_bucket(Time time, Period period) const;

  std::string zone_;
  std::vector<Era> eras_;
};

// Midnight of a date, on a clock with no offset. Nothing if there is no such date.
std::optional<Time> start_of_date(int year, unsigned month, unsigned day);

}  // namespace sketchdb
