#include <doctest/doctest.h>

#include <cmath>

#include "sketches/sort_numbers.h"
#include "tests/sketches/helpers.h"

namespace sketchdb::test {
namespace {

// The numbers from 1 to `count`, so that each is its own rank.
std::vector<double> shuffled(size_t count, Dice& dice) {
  std::vector<double> numbers;
  for (size_t i = 0; i < count; ++i) {
    numbers.push_back(static_cast<double>(i + 1));
    std::swap(numbers[i], numbers[dice.below(i + 1)]);
  }
  return numbers;
}

double width(const Interval& interval) { return interval.upper - interval.lower; }

TEST_CASE("sort_numbers agrees with std::sort, however the numbers are spread") {
  Dice dice(1);
  const auto draw = [&](int shape) {
    const double sign = dice.below(2) == 0 ? 1 : -1;
    const auto scale = static_cast<int>(dice.below(2'098)) - 1'074;
    const std::array choices{dice.unit(),
                             sign * std::ldexp(dice.unit(), scale),
                             sign * static_cast<double>(dice.skewed()),
                             1 + 0x1p-52 * static_cast<double>(dice.bits() >> dice.below(64)),
                             sign * std::numeric_limits<double>::max(),
                             7.0};
    return choices[shape];
  };
  for (const size_t count : {0, 1, 2, 3, 4, 16, 17, 100, 800, 20'000}) {
    for (int shape = 0; shape < 6; ++shape) {
      std::vector<double> numbers(count);
      for (double& number : numbers) number = draw(shape);
      std::vector<double> expected = numbers;
      std::ranges::sort(expected);
      std::vector<double> runs = numbers;
      sort_numbers(numbers);
      CHECK(numbers == expected);
      for (size_t start = 0, length = 0; start < count; start += length) {
        length = std::min(count - start, 1 + dice.below(count / 3 + 1));
        std::ranges::sort(std::span(runs).subspan(start, length));
      }
      sort_numbers(runs);
      CHECK(runs == expected);
    }
  }
  std::array zeros{0.0, -0.0};
  sort_numbers(zeros);
  CHECK((std::signbit(zeros[0]) && !std::signbit(zeros[1])));
}

TEST_CASE("a KLL of one item has the bytes of DataSketches") {
  Tested sketch("quantile", 200);
  sketch.add(1.0);
  CHECK(hex(sketch.bytes()) == "02020f04c8000800000000000000f03f");
  CHECK(is_exactly(sketch.quantile(1, 2), 1));
  CHECK_THROWS_WITH(Tested("quantile", 100).loaded_from(sketch.bytes()),
                    "the KLL sketch has another k");
}

TEST_CASE("a KLL is exact up to k items, and so is a pool of such cells") {
  Dice dice(2);
  const std::vector<double> numbers = shuffled(1'000, dice);
  Tested pool("quantile", 200);
  for (size_t start = 0; start < 1'000; start += 200) {
    Tested cell = pool.fresh();
    for (size_t i = start; i < start + 200; ++i) cell.add(numbers[i]);
    pool->merge(*cell.reloaded());
  }
  for (uint64_t rank = 1; rank <= 1'000; ++rank)
    CHECK(is_exactly(pool.quantile(rank, 1'000), static_cast<double>(rank)));
}

TEST_CASE("an estimating KLL is small and about 1% wide in rank, in any order of arrival") {
  Dice dice(3);
  std::vector<double> numbers = shuffled(100'000, dice);
  for (int order = 0; order < 3; ++order) {
    if (order == 1) std::ranges::sort(numbers);
    if (order == 2) std::ranges::reverse(numbers);
    Tested sketch("quantile", 200);
    for (const double number : numbers) sketch.add(number);
    CHECK(sketch.bytes().size() < 5'100);
    for (const uint64_t percent : {1, 10, 50, 90, 99}) {
      CHECK(sketch.quantile(percent, 100).holds(1'000.0 * static_cast<double>(percent)));
      CHECK(width(sketch.quantile(percent, 100)) < 2'500);
    }
    CHECK(is_exactly(sketch.quantile(0, 1), 1));
    CHECK(is_exactly(sketch.quantile(1, 1), 100'000));
  }
}

TEST_CASE("after one compaction every rank is off by at most one") {
  Dice dice(4);
  for (uint64_t seed = 0; seed < 8; ++seed) {
    Tested sketch("quantile", 200, seed);
    for (const double number : shuffled(201 + seed, dice)) sketch.add(number);
    const Tested stored = sketch.reloaded();
    for (uint64_t rank = 1; rank <= 201 + seed; ++rank) {
      const Interval found = stored.quantile(rank, 201 + seed);
      CHECK((found.holds(static_cast<double>(rank)) && width(found) <= 2));
    }
  }
}

TEST_CASE("pooling and rolling up both narrow a KLL's interval, and asking again changes nothing") {
  Dice dice(5);
  const std::vector<double> numbers = shuffled(120'000, dice);
  Tested single("quantile", 200);
  Tested pool = single.fresh();
  Tested rolled("quantile", {200, 0, 1, true});
  for (size_t first = 0; first < 60; ++first) {
    Tested cell("quantile", 200, first);
    for (size_t i = first; i < numbers.size(); i += 60) {
      cell.add(numbers[i]);
      single.add(numbers[i]);
    }
    pool->merge(*cell.reloaded());
    rolled->merge(*cell);
    rolled = rolled.reloaded();
  }
  CHECK(width(pool.quantile(1, 2)) < width(single.quantile(1, 2)) / 4);
  CHECK(width(rolled.quantile(1, 2)) < width(single.quantile(1, 2)) / 3);
  CHECK(rolled.quantile(1, 2).holds(60'000));
  const Interval first = pool.quantile(999, 1'000);
  CHECK(first.holds(119'880));
  for (int again = 0; again < 10; ++again) {
    const Interval next = pool.quantile(999, 1'000);
    CHECK((next.value == first.value && next.lower == first.lower && next.upper == first.upper));
  }
}

TEST_CASE("the errors of cells with the same values cancel, as their coins differ") {
  Tested pool("quantile", 8);
  for (uint64_t seed = 0; seed < 400; ++seed) {
    Tested cell("quantile", 8, seed);
    cell.add_range(1, 1'001);
    pool->merge(*cell.reloaded());
  }
  for (const uint64_t rank : {130, 500, 777})
    CHECK(pool.quantile(rank, 1'000).holds(static_cast<double>(rank)));
}

}  // namespace
}  // namespace sketchdb::test
