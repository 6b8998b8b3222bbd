// Overlaps, lookups and t-digests, from SQL to their rendering.
#include <doctest/doctest.h>

#include <cmath>

#include "query/render.h"
#include "tests/support/sample_file.h"

namespace sketchdb::sample {
namespace {

const Time kMonday = at("2026-06-01 12:00");
const Time kTuesday = kMonday + kDay;
const std::string kDays = "(user, ts < '2026-06-02', ts >= '2026-06-02')";
const Shape kShape{"1h:forever,1d:forever", "UTC",
                   "user:set,user:frequency,user:bloom,wait_ms:tdigest"};

// Ann and Bob come on both days, Cy on Monday, and Di twice on Tuesday.
void fill(Sample& file) {
  file.add({{kMonday, "web", "200", "ann", 10},
            {kMonday + kMinute, "api", "200", "bob", 20},
            {kMonday + 2 * kMinute, "web", "200", "cy", 30}});
  file.add({{kTuesday, "web", "200", "ann", 40},
            {kTuesday, "web", "200", "bob"},
            {kTuesday + kMinute, "api", "200", "di"},
            {kTuesday + 2 * kMinute, "api", "200", "di", 50}});
}

std::array<double, 2> ends(const Sample& file, const std::string& rest) {
  const Answer answer = file.answer(rest);
  REQUIRE_MESSAGE(!answer.is_null(), answer.reason);
  return {answer.interval.lower, answer.interval.upper};
}

TEST_CASE("who came back the next day is one query") {
  Sample file(kShape);
  fill(file);
  CHECK(ends(file, "approx_count_distinct(user)") == std::array{4.0, 4.0});
  CHECK(ends(file, "approx_count_intersect" + kDays) == std::array{2.0, 2.0});
  CHECK(ends(file, "approx_count_difference" + kDays) == std::array{1.0, 1.0});
  CHECK(ends(file, "approx_count_intersect" + kDays + " FILTER (WHERE service = 'web')") ==
        std::array{1.0, 1.0});
  CHECK(ends(file, "approx_count_difference(user, true, service = 'none')") ==
        std::array{4.0, 4.0});
  CHECK(ends(file, "approx_count_intersect(user, service = 'web', service = 'api')") ==
        std::array{1.0, 1.0});
  CHECK(render_csv(file.query("SELECT service, approx_count_intersect" + kDays +
                              " AS n GROUP BY service")) ==
        "service,n,n_lower,n_upper,n_bound,n_reason\napi,0,0,0,95%,\nweb,1,1,1,95%,\n");
  CHECK(has(file.answer("approx_count_difference(user, true, ts > '2026-07-01')").reason,
            "outside what the file has seen"));
}

TEST_CASE("a cut cell widens overlaps and lookups") {
  Sample file(kShape);
  fill(file);
  const std::string sides = "(user, ts < '2026-06-01 12:01:30', ts >= '2026-06-02')";
  CHECK(ends(file, "approx_count_intersect" + sides) == std::array{1.0, 2.0});
  CHECK(ends(file, "approx_count_difference" + sides) == std::array{0.0, 1.0});
  const std::string cut = " WHERE ts < '2026-06-02 12:01:30'";
  CHECK(ends(file, "approx_frequency(user, 'di')" + cut) == std::array{0.0, 2.0});
  CHECK(has(render_table(file.query("SELECT might_contain(user, 'di')" + cut)),
            "true   perhaps only outside the range or group"));
}

TEST_CASE("on a HyperLogLog an overlap is refused, with the reason") {
  const std::string message =
      failure_of([] { Sample().query("SELECT approx_count_intersect" + kDays); });
  CHECK(has(message, "a HyperLogLog cannot give an overlap"));
  CHECK(has(message, "--add-sketch user:set"));
}

TEST_CASE("lookups and t-digests show their own bounds") {
  Sample file(kShape);
  fill(file);
  const Result result = file.query(
      "SELECT approx_frequency(user, 'di') f, might_contain(user, 'cy') y, might_contain(user, "
      "'ed') n, median(wait_ms) m");
  CHECK(
      render_table(result).starts_with("f   2       99% interval 2 to 2\n"
                                       "y   true    false positive rate under 0.0001%\n"
                                       "n   false   certain\n"
                                       "m   30 ms   no bound\n"));
  const std::string json = render_json(result);
  CHECK(has(json, R"({"value": 2, "lower": 2, "upper": 2, "bound": "99%"})"));
  CHECK(has(
      json,
      R"({"value": true, "lower": false, "upper": true, "false_positive_rate": 0, "bound": "one-sided"})"));
  CHECK(has(json, R"({"value": 30, "lower": null, "upper": null, "bound": "none"})"));
  CHECK(
      render_csv(file.query("SELECT might_contain(user, 'ed') n WHERE service = 'none'")) ==
      "n,n_lower,n_upper,n_false_positive_rate,n_bound,n_reason\nfalse,false,false,0,one-sided,\n");
  CHECK(file.query("SELECT day GROUP BY day HAVING might_contain(user, 'cy')").rows.size() == 1);
}

TEST_CASE("across a gap, a no is no longer certain") {
  Sample file(kShape);
  fill(file);
  file.add_gap({kTuesday, kTuesday + kHour});
  CHECK(has(render_table(file.query("SELECT might_contain(user, 'ed')")), "false   no bound"));
  CHECK(file.answer("approx_count_intersect" + kDays).bound == Bound::kNone);
}

TEST_CASE("a lookup takes one value, and gives nothing to reckon with") {
  const Sample file(kShape);
  const auto refusal = [&](const std::string& item) {
    return failure_of([&] { file.query("SELECT " + item); });
  };
  CHECK(has(refusal("might_contain(user)"), "write it as might_contain(ip, '192.0.2.7')"));
  CHECK(has(refusal("might_contain(user, service)"), "expected the value to look for"));
  CHECK(has(refusal("approx_frequency(user, '-')"), "missing value"));
  CHECK(has(refusal("might_contain(user, 'a') + 1"), "arithmetic needs"));
  CHECK(has(refusal("approx_frequency(user, 'a') / uniq(user)"), "do not combine"));
}

}  // namespace
}  // namespace sketchdb::sample
