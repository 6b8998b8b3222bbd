#include "agent/timeline.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "tests/support/sample_file.h"

namespace sketchdb::sample {
namespace {

Timeline plan(const Sample& sample, const RangeWish& wish) {
  Snapshot file(sample.path);
  return plan_timeline(file, wish, sample.now);
}

std::vector<Event> every(Duration pause, Span span) {
  std::vector<Event> events;
  for (Time time = span.from; time < span.to; time += pause) events.push_back({time});
  return events;
}

TEST_CASE("a file with no events has no range") {
  CHECK(plan(Sample(), {"1h", "", "", ""}).range.empty());
}

TEST_CASE("a range grows to whole steps, which are no finer than the cells kept") {
  Sample sample;
  sample.add(every(5 * kHour, {at("2026-06-01"), at("2026-06-10")}));
  const Timeline recent = plan(sample, {"", "2026-06-09 12:00:30", "2026-06-09 13:00:30", ""});
  CHECK(recent.step == "1m");
  CHECK(recent.range == Span{at("2026-06-09 12:00"), at("2026-06-09 13:01")});
  const Timeline older = plan(sample, {"", "2026-06-02 12:30", "2026-06-02 16:30", "1m"});
  CHECK(older.steps == std::vector<std::string>{"1h", "2h"});
  CHECK(older.range == Span{at("2026-06-02 12:00"), at("2026-06-02 17:00")});
  CHECK(plan(sample, {}).step == "3h");
  CHECK(plan(sample, {"", "", "", "1d"}).step == "1d");
}

TEST_CASE("the last hour is the clock's, unless that holds no event") {
  Sample sample;
  sample.add({{at("2026-06-09 23:10:10")}});
  const Timeline live = plan(sample, {"1h", "", "", ""});
  CHECK(live.range == Span{at("2026-06-09 23:00"), at("2026-06-10")});
  CHECK(live.notes.empty());
  sample.now = at("2036-01-01");
  const Timeline old = plan(sample, {"1h", "", "", ""});
  CHECK(old.range == Span{at("2026-06-09 22:10"), at("2026-06-09 23:11")});
  CHECK(has(old.notes.at(0), "ends at the newest"));
}

TEST_CASE("many tuples make the step as wide as the next tier") {
  Sample sample;
  std::vector<Event> events;
  for (Event event : every(kMinute, {at("2026-06-09"), at("2026-06-09 13:00")})) {
    for (int i = 0; i < 14; ++i) {
      event.service = std::to_string(i);
      events.push_back(event);
    }
  }
  sample.add(events);
  CHECK(plan(sample, {}).step == "1h");
  CHECK(plan(sample, {"", "", "2026-06-09 06:00", ""}).step == "5m");
}

TEST_CASE("a wrong range is refused") {
  Sample sample;
  sample.add({{at("2026-06-09")}});
  const auto failure = [&](const RangeWish& wish) {
    return failure_of([&] { plan(sample, wish); });
  };
  CHECK(has(failure({"soon", "", "", ""}), "'soon' is not a duration"));
  CHECK(has(failure({"", "noon", "", ""}), "'noon' is not a time"));
  CHECK(has(failure({"", "2026-06-02", "2026-06-01", ""}), "must start before it ends"));
  CHECK(failure({"1000y", "", "", ""}).empty());
}

TEST_CASE("every step on offer answers its range exactly, whatever has expired") {
  std::mt19937_64 random(1);
  const Span span{at("2025-10-01"), at("2025-11-10")};
  const std::vector<Event> events = every(7 * kHour + 11 * kMinute, span);
  for (const char* tiers : {"1m:2d,1h:9d,1d:forever", "45m:3d,3h:20d", "1d:9d,5d:forever"}) {
    for (const char* zone : {"Europe/Berlin", "Australia/Lord_Howe"}) {
      Sample sample(Shape{tiers, zone, "size:stats"});
      sample.add(events);
      const Calendar calendar(zone);
      for (int round = 0; round < 6; ++round) {
        const Time from = span.to - kDay - static_cast<Time>(random() % 45) * (kDay - kMinute);
        const Time kept_from = sample.state().marks.back().complete_from;
        const Time to = std::max({from, kept_from, span.from}) + (kDay << (random() % 6));
        RangeWish wish{"", calendar.rfc3339(from), calendar.rfc3339(to), ""};
        for (const std::string& step : plan(sample, wish).steps) {
          wish.step = step;
          const Span range = plan(sample, wish).range;
          const std::string sql = fmt::format(
              "SELECT count(*) WHERE ts >= '{}' AND ts < '{}' GROUP BY time_bucket('{}', ts)",
              calendar.rfc3339(range.from), calendar.rfc3339(range.to), step);
          INFO(tiers, " ", sql);
          double total = 0;
          for (const Row& row : sample.query(sql).rows) {
            REQUIRE(std::get<Answer>(row[0]).bound == Bound::kExact);
            total += std::get<Answer>(row[0]).interval.value;
          }
          CHECK(range.from <= std::max(from, kept_from));
          CHECK(range.to >= to);
          CHECK(total == std::ranges::count_if(events, [&](const Event& event) {
                  return range.contains(event.time);
                }));
        }
      }
    }
  }
}

}  // namespace
}  // namespace sketchdb::sample
