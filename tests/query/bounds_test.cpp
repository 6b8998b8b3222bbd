// Which cells a query reads, and what it says where they cannot settle the answer.
#include <doctest/doctest.h>

#include <cmath>

#include "query/arithmetic.h"
#include "tests/support/sample_file.h"

namespace sketchdb::sample {
namespace {

using Ends = std::pair<double, double>;
const Time kNoon = at("2026-06-01 12:00");

Ends ends(const Answer& answer) { return {answer.interval.lower, answer.interval.upper}; }

std::string notes(const Sample& file, const std::string& rest) {
  std::string all;
  for (const std::string& note : file.query("SELECT " + rest).notes) all += note + "\n";
  return all;
}

TEST_CASE("a query reads the fewest cells that cover its range") {
  Sample file(Shape{"1m:forever,1h:forever,1d:forever"});
  std::vector<Event> events;
  file.now = at("2026-06-04 02:30");
  for (Time time = at("2026-06-01"); time < file.now; time += 10 * kMinute)
    events.push_back({time});
  file.add(events);
  using Cells = std::vector<uint64_t>;  // Minutes, hours and days.
  const auto read = [&](const std::string& rest) {
    Cells cells;
    for (const CellsRead& tier : file.query("SELECT " + rest).tiers_read)
      cells.push_back(tier.cells);
    return cells;
  };
  CHECK(read("count(*)") == Cells{3, 2, 3});
  CHECK(read("count(*) WHERE ts >= '2026-06-02' AND ts < '2026-06-03'") == Cells{0, 0, 1});
  CHECK(read("count(*) WHERE ts >= '2026-06-01 21:40' AND ts < '2026-06-03 01:10'") ==
        Cells{3, 3, 1});
  CHECK(read("count(*) WHERE ts < '2026-06-02' OR ts >= '2026-06-04 02:00'") == Cells{3, 0, 1});
  CHECK(read("count_if(ts < '2026-06-01 06:00') WHERE ts < '2026-06-03'") == Cells{0, 24, 1});
  CHECK(read("count(*) WHERE ts < '2026-06-02' GROUP BY time_bucket('6h', ts)") == Cells{0, 24, 0});
  CHECK(read("count(*) WHERE ts < '2026-06-04' GROUP BY month") == Cells{0, 0, 3});
  CHECK(read("count(*) WHERE service = 'api'") == Cells{0, 0, 0});
}

TEST_CASE("a cell that the range cuts widens each aggregate by what it could add") {
  Sample file(Shape{"1h:forever", "UTC", "user:distinct,user:topk,wait_ms:quantile,wait_ms:stats"});
  file.add({{kNoon - 3, "web", "200", "ann", 10},
            {kNoon - 2, "web", "200", "ann", 20},
            {kNoon - 1, "web", "200", "bob", 30},
            {kNoon + 10 * kMinute, "web", "200", "ann", -5},
            {kNoon + 50 * kMinute, "web", "200", "cy", 45}});
  const std::string cut = " WHERE ts < '2026-06-01 12:30'";
  CHECK(ends(file.answer("count(*)" + cut)) == Ends{3, 5});
  CHECK(file.answer("count(*)" + cut).bound == Bound::kCertain);
  CHECK(ends(file.answer("uniq(user)" + cut)) == Ends{2, 3});
  CHECK(ends(file.answer("sum(wait_ms)" + cut)) == Ends{50, 150});
  CHECK(ends(file.answer("avg(wait_ms)" + cut)) == Ends{10, 30});
  CHECK(ends(file.answer("min(wait_ms)" + cut)) == Ends{-5, 10});
  CHECK(ends(file.answer("max(wait_ms)" + cut)) == Ends{30, 45});
  CHECK(ends(file.answer("median(wait_ms)" + cut)) == Ends{10, 30});
  CHECK(ends(file.answer("percentile(wait_ms, .9)" + cut)) == Ends{30, 45});
  CHECK(ends(file.answer("30 / count(*)" + cut)) == Ends{6, 10});
  const Interval ann = file.answer("top(user, 1)" + cut).ranking->keys.at(0).weight;
  CHECK(Ends{ann.lower, ann.upper} == Ends{2, 3});
  CHECK(has(notes(file, "count(*)" + cut), "the range cuts through hour cells"));

  // A cut through the bucket that misses its events leaves no doubt.
  CHECK(file.exact("count(*) WHERE ts < '2026-06-01 12:10'") == 3);
  CHECK(file.exact("count(*) WHERE ts <= '2026-06-01 12:50'") == 5);
  CHECK(notes(file, "count(*) WHERE ts < '2026-06-01 12:55'") == "");
}

TEST_CASE("overflow is a row of its own, which HAVING and LIMIT keep, and may be in any group") {
  Sample file(Shape{.max_tuples = 2});
  file.add({{kNoon, "web"}, {kNoon, "web"}, {kNoon, ""}});
  file.add({{kNoon, "api"}, {kNoon + 5 * kSecond, "db"}});
  const Result all = file.query("SELECT service, count(*) GROUP BY service");
  REQUIRE(all.rows.size() == 3);
  CHECK(ends(std::get<Answer>(all.rows[0][1])) == Ends{2, 4});
  CHECK(std::get<std::string>(all.rows[1][0]) == "");
  CHECK(ends(std::get<Answer>(all.rows[2][1])) == Ends{2, 2});
  for (const std::string clause : {"LIMIT 1", "HAVING count(*) > 1 AND service = 'web'"}) {
    const Result cut = file.query("SELECT service GROUP BY service " + clause);
    REQUIRE(cut.rows.size() == 2);
    CHECK(std::holds_alternative<OverflowKey>(cut.rows[1][0]));
  }
  CHECK(ends(file.answer("count(*) WHERE service = 'db'")) == Ends{0, 2});
  CHECK(file.exact("count(*) GROUP BY hour") == 5);
  CHECK(notes(file, "count(*)") == "");

  const std::string cut = "count(*) WHERE ts < '2026-06-01 12:00:02'";
  CHECK(!has(notes(file, cut), "overflow"));
  CHECK(has(notes(file, cut + " AND service = 'db'"), "service took too many values"));
}

TEST_CASE("across a gap a count has no upper end, and nothing else has a bound") {
  Sample file;
  file.add({{kNoon, "web", "200", "ann", 5}, {kNoon + 3 * kHour, "web", "200", "ann", 7}});
  file.add_gap({kNoon + kMinute, kNoon + kHour});
  CHECK(ends(file.answer("count(*)")) == Ends{2, INFINITY});
  for (const char* aggregate : {"sum(wait_ms)", "uniq(user)", "median(wait_ms)", "top(user)"}) {
    CHECK(file.answer(aggregate).bound == Bound::kNone);
  }
  CHECK(has(notes(file, "count(*)"), "are missing (the sender lost them)"));
  CHECK(file.exact("count(*) WHERE ts >= '2026-06-01 13:00'") == 1);
  CHECK(file.exact("count_if(ts >= '2026-06-01 13:00')") == 1);
  CHECK(file.exact("count(*) GROUP BY hour ORDER BY hour DESC") == 1);
  CHECK(has(file.answer("sum(wait_ms) WHERE service = 'api'").reason, "may be among the missing"));
}

TEST_CASE("what the file cannot know is NULL, and the reason says what can be asked") {
  Sample file(Shape{"1h:1d,1d:3d", "UTC", "user:distinct,wait_ms:stats"});
  CHECK(file.answer("count(*)").reason == "the file has no events yet");
  file.add({{kNoon}, {kNoon + 5 * kDay}});

  CHECK(file.answer("count(*) WHERE ts >= '2026-06-01'").reason ==
        "events before 2026-06-03 have expired; ask for ts >= '2026-06-03'");
  CHECK(file.exact("count(*) WHERE ts >= '2026-06-03'") == 1);
  CHECK(file.answer("count(*) GROUP BY month").is_null());
  CHECK(file.answer("count(*) WHERE ts < '2026-06-02'").is_null());
  CHECK(file.exact("count(*)") == 1);
  CHECK(notes(file, "count(*)") == "events before 2026-06-03 have expired, and are left out\n");

  CHECK(file.answer("count(*) WHERE ts >= '2026-06-07'").reason ==
        "the range lies outside what the file has seen; ask between 2026-06-01 12:00 and "
        "2026-06-06 12:00");
  CHECK(has(notes(file, "count(*) WHERE ts >= '2026-06-07' GROUP BY day"), "outside"));
  CHECK(file.answer("uniq(user)").reason == "no event in range had a value for user");

  CHECK(file.exact("count(*) WHERE service = 'api'") == 0);
  CHECK(ends(file.answer("uniq(user) WHERE service = 'api'")) == Ends{0, 0});
  CHECK(has(file.answer("sum(wait_ms) WHERE service = 'api'").reason, "no event matches"));
}

TEST_CASE("a sketch added later answers only for the events after it") {
  Sample file(Shape{.sketches = "user:distinct"});
  file.add({{kNoon, "web", "200", "", 1}});
  file.store().alter(Shape{.sketches = "user:distinct,wait_ms:stats"}.schema());
  file.add({{kNoon, "web", "200", "", 2},
            {kNoon, "api", "200", "", 4},
            {kNoon + kMinute, "web", "200", "", 8}});
  CHECK(file.answer("sum(wait_ms)").reason ==
        "events before 2026-06-01 12:01 were stored without wait_ms:stats; ask for ts >= "
        "'2026-06-01 12:01'");
  file.store().settle();
  CHECK(file.answer("sum(wait_ms)").is_null());
  CHECK(file.exact("sum(wait_ms) WHERE ts >= '2026-06-01 12:01'") == 8);
  CHECK(file.exact("sum(wait_ms) WHERE service = 'api'") == 4);
}

TEST_CASE("a field that the events spell another way is named in the reason") {
  Sample file;
  Batch batch = batch_of(file.store().schema(), {{kNoon}});
  batch.lookalikes["wait_ms"] = "waitMs";
  file.store().commit(std::move(batch));
  CHECK(has(file.answer("median(wait_ms)").reason, "for wait_ms; events had waitMs instead"));
}

TEST_CASE("notes warn of a date taken for a whole day, and of short lists that are shown") {
  Sample file(Shape{.sketches = "user:topk:1"});
  file.add({{kNoon, "web", "200", "a"}, {kNoon, "web", "200", "b"}, {kNoon, "api", "200", "a"}});
  for (const std::string test : {"=", "<=", ">", "BETWEEN '2026-05-01' AND"}) {
    CHECK(has(notes(file, "count(*) WHERE ts " + test + " '2026-06-01'"),
              "the whole day is ts >= '2026-06-01' AND ts < '2026-06-02'"));
  }
  CHECK(notes(file, "count(*) WHERE ts >= '2026-06-01'") == "");
  CHECK(has(notes(file, "top(user, 1) GROUP BY service"), "top(user, 1) lists fewer keys"));
  CHECK(notes(file, "top(user, 1) GROUP BY service LIMIT 1") == "");
}

TEST_CASE("arithmetic carries open ends, and divisors that reach zero") {
  const auto ranging = [](double lower, double value, double upper) {
    return Answer::of({value, lower, upper}, Bound::kCertain);
  };
  CHECK(ends(combine(ranging(1, 2, 3), '-', ranging(0, 1, 5))) == Ends{-4, 3});
  CHECK(ends(combine(ranging(-2, 1, 3), '*', ranging(-5, 1, 4))) == Ends{-15, 12});
  CHECK(ends(combine(ranging(0, 0, 0), '*', ranging(1, 1, INFINITY))) == Ends{0, 0});
  CHECK(ends(combine(ranging(2, 2, 4), '/', ranging(0, 1, 2))) == Ends{1, INFINITY});
  CHECK(ends(combine(ranging(2, 2, 4), '/', ranging(-2, -1, 0))) == Ends{-INFINITY, -1});
  CHECK(ends(combine(ranging(2, 2, 4), '/', ranging(-1, 1, 1))) == Ends{-INFINITY, INFINITY});
  CHECK(ends(combine(ranging(1, 1, INFINITY), '/', ranging(2, 2, INFINITY))) == Ends{0, INFINITY});
  CHECK(combine(ranging(1, 1, 1), '+', Answer::of({1, 0, 2}, Bound::k95)).bound == Bound::k95);
  CHECK(has(combine(ranging(1e300, 1e300, 1e300), '/', ranging(0, 1e-300, 1)).reason, "too large"));
}

}  // namespace
}  // namespace sketchdb::sample
