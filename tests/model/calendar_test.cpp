#include "model/calendar.h"

#include <doctest/doctest.h>

#include "tests/support/sample_file.h"

namespace sketchdb::sample {
namespace {

struct Change {
  std::string zone;
  const char* when;  // In UTC.
};

const std::vector<Change> kChanges{
    {"Europe/Berlin", "2025-03-30 01:00"},       {"Europe/Berlin", "2025-10-26 01:00"},
    {"Australia/Lord_Howe", "2025-04-05 15:00"}, {"Australia/Lord_Howe", "2025-10-04 15:30"},
    {"America/Sao_Paulo", "2018-11-04 03:00"},   {"America/Sao_Paulo", "2019-02-17 02:00"},
    {"America/Havana", "2023-03-12 05:00"},      {"America/Havana", "2023-11-05 05:00"},
    {"Asia/Kathmandu", "1985-12-31 18:30"},      {"Pacific/Apia", "2011-12-30 10:00"},
    {"America/St_Johns", "2010-11-07 02:31"},    {"Antarctica/Troll", "2025-10-26 01:00"},
};

std::string day_of(const char* zone, const char* time, Period period = {kDay}) {
  const Calendar calendar(zone);
  const Span day = calendar.bucket(at(time), period);
  return calendar.rfc3339(day.from) + " " + format_duration(day.to - day.from);
}

TEST_CASE("buckets are cut on the local clock") {
  CHECK(day_of("Europe/Berlin", "2025-03-30 12:00") == "2025-03-30T00:00:00+01:00 23h");
  CHECK(day_of("Europe/Berlin", "2025-10-26 22:59") == "2025-10-26T00:00:00+02:00 25h");
  CHECK(day_of("Europe/Berlin", "2025-10-26 01:30", {kHour}) == "2025-10-26T02:00:00+01:00 1h");
  CHECK(day_of("Australia/Lord_Howe", "2025-04-05 15:10", {kHour}) ==
        "2025-04-06T01:00:00+11:00 90m");
  CHECK(day_of("America/Sao_Paulo", "2018-11-04 12:00") == "2018-11-04T01:00:00-02:00 23h");
  CHECK(day_of("America/Havana", "2023-11-05 05:30") == "2023-11-05T00:00:00-04:00 25h");
  CHECK(day_of("Asia/Kathmandu", "2025-06-01 12:00", {kHour}) == "2025-06-01T17:00:00+05:45 1h");
  CHECK(day_of("UTC", "2026-06-07 23:59", {kWeek}) == "2026-06-01T00:00:00Z 7d");
  CHECK(day_of("UTC", "2024-02-29", {0, 1}) == "2024-02-01T00:00:00Z 29d");
  CHECK(day_of("UTC", "1969-12-31 23:59:59") == "1969-12-31T00:00:00Z 1d");
}

TEST_CASE("around each change of the clock, buckets tile time and nest") {
  const std::vector<Period> periods{{5 * kMinute}, {30 * kMinute}, {kHour}, {2 * kHour},
                                    {6 * kHour},   {kDay},         {0, 1},  {0, 12}};
  for (const Change& change : kChanges) {
    const Calendar calendar(change.zone);
    for (size_t i = 0; i + 1 < periods.size(); ++i) {
      Time next = calendar.bucket(at(change.when) - 2 * kDay, periods[i]).from;
      while (next < at(change.when) + 2 * kDay) {
        INFO(change.zone, " ", calendar.rfc3339(next), " period ", i);
        const Span bucket = calendar.bucket(next, periods[i]);
        REQUIRE((bucket.from == next && !bucket.empty()));
        REQUIRE(calendar.bucket(bucket.to - 1, periods[i]) == bucket);
        REQUIRE(calendar.bucket(next + (bucket.to - next) / 2, periods[i]) == bucket);
        REQUIRE(calendar.bucket(next, periods[i + 1]).overlap(bucket) == bucket);
        next = bucket.to;
      }
    }
  }
}

TEST_CASE("a literal names its own instant, even where the clock repeats") {
  for (const Change& change : kChanges) {
    const Calendar calendar(change.zone);
    for (int step = -30; step <= 30; ++step) {
      const Time time = at(change.when) + step * 10 * kMinute;
      const std::string literal = calendar.literal(time);
      INFO(change.zone, " ", literal);
      CHECK((calendar.is_repeat(time) ? at(literal) : calendar.from_local(at(literal))) == time);
      CHECK(at(calendar.rfc3339(time)) == time);
    }
  }
  const Calendar berlin("Europe/Berlin");
  CHECK(berlin.from_local(at("2025-10-26 02:30")) == at("2025-10-26 00:30"));
  CHECK(berlin.from_local(at("2025-03-30 02:30")) == at("2025-03-30 01:30"));
  CHECK(berlin.literal(at("2025-05-31 22:00")) == "2025-06-01");
  CHECK(berlin.literal(at("2025-06-01 10:00:07.25")) == "2025-06-01 12:00:07.250");
  CHECK(Calendar("Africa/Monrovia").rfc3339(0) == "1970-01-01T00:00:00Z");
}

TEST_CASE("days and months move the date, and hours the instant") {
  const Calendar berlin("Europe/Berlin");
  const Time noon = at("2025-03-31T12:00:00+02:00");
  CHECK(berlin.literal(berlin.shift(noon, {2 * kDay}, -1)) == "2025-03-29 12:00");
  CHECK(berlin.literal(berlin.shift(noon, {47 * kHour}, -1)) == "2025-03-29 12:00");
  CHECK(berlin.literal(berlin.shift(noon, {0, 1}, -1)) == "2025-02-28 12:00");
  CHECK(berlin.literal(berlin.shift(noon, {0, 11}, 1)) == "2026-02-28 12:00");
}

TEST_CASE("a zone must mean the same on every host") {
  for (const char* zone : {"", "localtime", "/etc/localtime", "Europe/../UTC", "Mars/Olympus"}) {
    CHECK(has(failure_of([&] { const Calendar calendar(zone); }), "write an IANA name"));
  }
}

}  // namespace
}  // namespace sketchdb::sample
