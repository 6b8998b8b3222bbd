#include <doctest/doctest.h>

#include <cmath>

#include "tests/sketches/helpers.h"

namespace sketchdb::test {
namespace {

Tested stats_of(std::initializer_list<double> numbers) {
  Tested sketch("stats", 0);
  for (const double number : numbers) sketch.add(number);
  return sketch;
}

TEST_CASE("stats are exact") {
  Tested sketch = stats_of({4, -1.5});
  sketch->merge(*stats_of({9.5}).reloaded());
  CHECK(is_exactly(sketch.ask(kSum), 12));
  CHECK(is_exactly(sketch.ask(kAvg), 4));
  CHECK(is_exactly(sketch.ask(kMin), -1.5));
  CHECK(is_exactly(sketch.ask(kMax), 9.5));
}

TEST_CASE("a sum loses nothing to rounding, through storing and merging too") {
  Tested sketch = stats_of({1e17, 1}).reloaded();
  sketch->merge(*stats_of({1, -1e17}).reloaded());
  CHECK(is_exactly(sketch.ask(kSum), 2));
  Tested tenths = stats_of({});
  for (int i = 0; i < 100'000; ++i) tenths.add(0.1);
  CHECK(is_exactly(tenths.ask(kSum), 10'000));
}

TEST_CASE("a sum is NULL only once it passes the largest double") {
  Tested sketch = stats_of({1e308});
  CHECK(is_exactly(sketch.ask(kSum), 1e308));
  CHECK(is_exactly(sketch.ask(kAvg), 1e308));
  sketch.add(1e308);
  CHECK(sketch.reloaded().ask({&kSum}).is_null());
  CHECK(is_exactly(sketch.ask(kMax), 1e308));
  for (const Measure* measure : {&kSum, &kAvg}) {
    CHECK(stats_of({0})->ask({measure, {}, 0}, *stats_of({1e308, -1}), 0.5).is_null());
    CHECK(stats_of({0})->ask({measure, {}, 0}, *stats_of({-1e308, 1}), 0.5).is_null());
  }
}

TEST_CASE("values that may be in widen a sum only as far as their signs allow") {
  const auto ends = [](const Measure& measure, std::initializer_list<double> maybe) {
    const Answer answer = stats_of({10, 20})->ask({&measure, {}, 0}, *stats_of(maybe), 0.5);
    CHECK(answer.bound == Bound::kCertain);
    return std::array{answer.interval.lower, answer.interval.value, answer.interval.upper};
  };
  CHECK(ends(kSum, {1, 5}) == std::array{30.0, 33.0, 36.0});
  CHECK(ends(kSum, {-1, -5}) == std::array{24.0, 27.0, 30.0});
  CHECK(ends(kSum, {-1, 5}) == std::array{28.0, 32.0, 40.0});
  CHECK(ends(kAvg, {3, 33}) == std::array{9.0, 16.0, 24.0});
  CHECK(ends(kMin, {3, 33}) == std::array{3.0, 10.0, 10.0});
  CHECK(ends(kMax, {3, 33}) == std::array{20.0, 20.0, 33.0});
}

TEST_CASE("an average's bounds hold where the values nearly cancel") {
  for (const double sign : {1, -1}) {
    const double small = sign * 0.7;
    const double large = -3 * small;
    const Answer answer =
        stats_of({large})->ask({&kAvg, {}, 0}, *stats_of({small, small, small}), 0.5);
    CHECK(answer.interval.holds(std::fma(3, small, large) / 4));
  }
}

}  // namespace
}  // namespace sketchdb::test
