// Roll-up, late events, retention and the tuple cap.
#include <doctest/doctest.h>

#include "tests/support/sample_file.h"

namespace sketchdb::sample {
namespace {

const Time kNoon = at("2026-06-01 12:00");

TierCensus census(const Sample& file, size_t tier) {
  return Snapshot(file.path).tables().census(tier, kAllTime);
}

TEST_CASE("late events reach their minute, and a day that is rolled up already") {
  Sample file;
  for (const char* time : {"12:00:59", "12:05:00", "12:00:58"}) {
    file.add({{at(std::string("2026-06-01 ") + time)}});
  }
  CHECK(file.exact("count(*) WHERE ts >= '2026-06-01 12:00' AND ts < '2026-06-01 12:01'") == 2);
  file.store().settle();
  CHECK(census(file, 2).events == 3);
  file.add({{kNoon - kHour}});
  for (size_t tier = 0; tier < 3; ++tier) CHECK(census(file, tier).events == 4);
  CHECK(census(file, 2).cells == 1);
}

TEST_CASE("only what the clock has closed is rolled up") {
  Sample file;
  file.now = kNoon + 90 * kMinute;
  file.add({{kNoon}, {kNoon + 80 * kMinute}});
  file.store().settle();
  CHECK(census(file, 1).events == 1);
  CHECK(census(file, 2).events == 0);
  CHECK(file.exact("count(*)") == 2);
}

TEST_CASE("an old log keeps its fine tiers, which age from its newest event") {
  Sample file;
  file.now = at("2031-01-01");
  file.add({{kNoon}, {kNoon + kDay}});
  file.store().settle();
  CHECK(census(file, 0).events == 2);
  file.add({{kNoon + 2 * kDay + kHour}});
  CHECK(census(file, 0).events == 2);
  CHECK(file.state().marks[0].complete_from == kNoon + kHour);
  file.add({{kNoon}});
  CHECK(census(file, 0).events == 2);
  CHECK(file.exact("count(*)") == 4);
}

TEST_CASE("an event far in the future expires nothing that the clock would not") {
  Sample file(Shape{"1m:2d,1h:90d,1d:1y"});
  file.now = kNoon + kHour;
  file.add({{kNoon}, {at("2099-01-01")}});
  file.store().settle();
  CHECK(census(file, 0).events == 2);
  CHECK(file.state().marks[0].rolled_to == file.now);
  CHECK(file.faults().empty());
}

TEST_CASE("events that no tier keeps are counted, whether they age or come too late") {
  Sample file(Shape{"1h:1d,1d:2d"});
  CHECK(file.add({{kNoon}, {kNoon}}).expired == 0);
  CHECK(file.add({{kNoon + 3 * kDay}}).expired == 2);
  CHECK(file.add({{kNoon - kDay}}).expired == 1);
  CHECK(file.state().expired == Span{kNoon - kDay, kNoon + 1});
  CHECK(file.state().events - file.state().expired_events == 1);
  CHECK(file.faults().empty());
}

TEST_CASE("a longer retention brings nothing back") {
  Sample file(Shape{"1m:1h,1h:forever"});
  file.add({{kNoon}, {kNoon + 5 * kHour}});
  file.store().alter(Shape{"1m:forever,1h:forever"}.schema());
  file.add({{kNoon + kMinute}});
  CHECK(census(file, 0).events == 1);
  CHECK(file.exact("count(*)") == 3);
}

TEST_CASE("a day cell holds 23 or 25 hours where the clock changes") {
  struct Day {
    std::string zone;
    std::string date;
    double half_hours;
  };
  for (const Day& day : std::vector<Day>{{"Europe/Berlin", "2025-03-30", 46},
                                         {"Europe/Berlin", "2025-10-26", 50},
                                         {"Australia/Lord_Howe", "2025-04-06", 49},
                                         {"Australia/Lord_Howe", "2025-10-05", 47},
                                         {"America/Sao_Paulo", "2018-11-04", 46},
                                         {"America/Sao_Paulo", "2019-02-16", 50},
                                         {"America/Havana", "2023-11-05", 50},
                                         {"Asia/Kathmandu", "2026-06-01", 48}}) {
    INFO(day.zone, " ", day.date);
    Sample file(Shape{.zone = day.zone});
    file.now = at("2027-01-01");
    std::vector<Event> events(150);
    for (Time time = at(day.date) - kDay; Event & event : events) event.time = time += 30 * kMinute;
    file.add(events);
    file.store().settle();
    const std::string date = "'" + day.date + "'";
    const std::string count = "count(*) WHERE ts >= " + date + " AND ts < date_trunc('day', " +
                              date + " + interval '36 hours')";
    CHECK(file.exact(count) == day.half_hours);
    CHECK(file.query("SELECT " + count).tiers_read[2].cells == 1);
    CHECK(file.faults().empty());
  }
}

TEST_CASE("100,000 values under a cap of 100 keep the total, and name the dimension") {
  Sample file(Shape{.sketches = "wait_ms:stats", .max_tuples = 100});
  uint64_t overflowed = 0;
  for (int batch = 0; batch < 10; ++batch) {
    std::vector<Event> events(10'000, {kNoon, "web", "", "", 2});
    for (int i = batch * 10'000; Event & event : events) event.status = std::to_string(i++);
    const Receipt receipt = file.add(events);
    CHECK(receipt.crowded_dimension == "status");
    overflowed += receipt.overflowed;
  }
  file.store().settle();
  CHECK(overflowed == 99'900);
  for (size_t tier = 0; tier < 3; ++tier) CHECK(census(file, tier).cells == 101);
  CHECK(file.exact("count(*)") == 100'000);
  CHECK(file.exact("sum(wait_ms)") == 200'000);
  CHECK(file.answer("count(*) WHERE status = 99999").interval.holds(1));
  CHECK(file.answer("sum(wait_ms) WHERE status < 50000").interval.holds(100'000));
  CHECK(has(file.query("SELECT count(*) WHERE status = 7").notes.at(0), "status took too many"));
  CHECK(file.faults().empty());
}

TEST_CASE("the cap holds on roll-up and on merge, and keeps the busiest tuples") {
  const Shape capped{.max_tuples = 2};
  Sample file(capped);
  file.add({{kNoon, "a"},
            {kNoon + kMinute, "b"},
            {kNoon + kMinute, "b"},
            {kNoon + 2 * kMinute, "c"},
            {kNoon + 2 * kMinute, "c"}});
  CHECK(file.store().settle().crowded_dimension == "service");
  CHECK(census(file, 0).overflow_events == 0);
  CHECK(census(file, 1).overflow_events == 1);

  Sample roomy;
  roomy.add({{kNoon, "x"}, {kNoon, "y"}, {kNoon, "z"}});
  file.store().merge({roomy.path});
  CHECK(census(file, 0).overflow_events == 2);
  CHECK(census(file, 2).cells == 3);
  CHECK(file.exact("count(*)") == 8);
}

TEST_CASE("a roll-up that passes both its memory and the cap counts each event once") {
  Sample file(Shape{.sketches = "wait_ms:stats,user:topk"});
  std::vector<Event> events(50'000);
  for (int i = 0; Event & event : events) {
    event = {kNoon + i % 10 * kMinute, std::to_string(i)};
    ++i;
  }
  file.add(events);
  CHECK(file.store().settle().crowded_dimension == "service");
  CHECK(census(file, 2).cells == 10'001);
  CHECK(census(file, 2).events == 50'000);
}

TEST_CASE("a percentile over many cells is the same each time it is asked") {
  Sample file(Shape{.sketches = "wait_ms:quantile:8"});
  std::vector<Event> events;
  for (int i = 0; i < 6000; ++i)
    events.push_back({kNoon + i % 60 * kMinute, "web", "200", "", i * 7919 % 6000});
  file.add(events);
  const Interval first = file.answer("percentile(wait_ms, .999)").interval;
  CHECK(first.lower < first.upper);
  for (int i = 0; i < 10; ++i) {
    const Interval again = file.answer("percentile(wait_ms, .999)").interval;
    CHECK((again.value == first.value && again.lower == first.lower && again.upper == first.upper));
  }
}

}  // namespace
}  // namespace sketchdb::sample
