#include <doctest/doctest.h>

#include <cmath>

#include "sketches/histogram_grid.h"
#include "tests/sketches/helpers.h"

namespace sketchdb::test {
namespace {

constexpr double kLargest = std::numeric_limits<double>::max();
constexpr double kSmallest = std::numeric_limits<double>::denorm_min();

TEST_CASE("a power of two is the inclusive upper edge of its bucket") {
  for (int scale = 0; scale <= 10; ++scale) {
    const HistogramGrid& grid = HistogramGrid::of(scale);
    for (int exponent = -1'074; exponent <= 1'023; ++exponent) {
      const double power = std::ldexp(1.0, exponent);
      const int next = exponent * (1 << scale);
      CHECK(grid.bucket(power) == next - 1);
      CHECK(grid.span(next - 1).upper == power);
      if (exponent > -1'060) CHECK(grid.bucket(std::nextafter(power, kLargest)) == next);
    }
    CHECK(grid.bucket(kLargest) == (1'024 << scale) - 1);
    CHECK(grid.span(grid.bucket(kLargest)).upper == kLargest);
  }
}

TEST_CASE("the doubles on either side of each edge fall in different buckets") {
  for (int scale = 0; scale <= 10; ++scale) {
    const HistogramGrid& grid = HistogramGrid::of(scale);
    for (int bucket = -(2 << scale); bucket < 2 << scale; ++bucket) {
      const double edge = grid.span(bucket).upper;
      const double above = std::nextafter(edge, kLargest);
      const long double exact = std::exp2((bucket + 1.0L) / (1 << scale));
      CHECK((edge <= exact && exact < above));
      CHECK(grid.bucket(edge) == bucket);
      CHECK(grid.bucket(above) == bucket + 1);
    }
  }
}

TEST_CASE("every rank's value lies in its interval, from subnormal to huge and of either sign") {
  Dice dice(1);
  std::vector<double> numbers{0, -0.0, 0, 1, -1, kSmallest, -kSmallest, kLargest, -kLargest};
  for (int i = 0; i < 200; ++i) {
    const double sign = i % 2 == 0 ? 1 : -1;
    numbers.push_back(sign * std::ldexp(dice.unit(), static_cast<int>(dice.below(2'098)) - 1'074));
    numbers.push_back(sign * kSmallest * static_cast<double>(dice.skewed()));
    numbers.push_back(sign * static_cast<double>(dice.skewed()));
  }
  std::vector<double> sorted = numbers;
  std::ranges::sort(sorted);
  for (const int scale : {0, 5, 10}) {
    Tested sketch("histogram", scale);
    for (const double number : numbers) sketch.add(number);
    const Tested stored = sketch.reloaded();
    const double base = std::exp2(std::exp2(-scale));
    for (size_t rank = 1; rank <= sorted.size(); ++rank) {
      const double truth = sorted[rank - 1];
      const Interval found = stored.quantile(rank, sorted.size());
      CHECK((found.holds(truth) && found.holds(found.value)));
      if (truth == 0) CHECK(is_exactly(found, 0));
      if (std::isnormal(truth))
        CHECK(std::abs(found.value / truth - 1) <= (base - 1) / (base + 1) + 1e-15);
    }
  }
}

TEST_CASE("a histogram of one value, however often, is exact") {
  Tested sketch("histogram", 5);
  for (int count = 1; count < 5; ++count) {
    sketch.add(-417.3);
    CHECK(is_exactly(sketch.quantile(1, 2), -417.3));
  }
}

TEST_CASE("merged histograms equal one built from all the values") {
  Dice dice(2);
  Tested whole("histogram", 5);
  Tested merged = whole.fresh();
  for (const double unit : {1.0, 1e-30, -1e12, 0.0, 1e200, 3.0}) {
    Tested cell = whole.fresh();
    for (int i = 0; i < 500; ++i) {
      const double number = unit * static_cast<double>(dice.skewed() + 1);
      cell.add(number);
      whole.add(number);
    }
    merged->merge(*cell.reloaded());
  }
  CHECK(merged.bytes() == whole.bytes());
}

TEST_CASE("an outlier costs a few bytes and coarsens nothing") {
  Tested sketch("histogram", 5);
  sketch.add_range(1, 1'001);
  const size_t before = sketch.bytes().size();
  sketch.add(1e300);
  CHECK(sketch.bytes().size() <= before + 8);
  const Interval median = sketch.quantile(1, 2);
  CHECK((median.holds(501) && median.upper / median.lower < 1.022));
}

TEST_CASE("a histogram's bytes are fixed, and must add up") {
  Tested sketch("histogram", 5);
  for (const double number : {-2.0, 0.0, 1.0, 1.0}) sketch.add(number);
  std::string bytes = sketch.bytes();
  CHECK(hex(bytes) == "0400000000000000c0000000000000f03f0101000000800201000000008001");
  bytes[0] = 2;
  CHECK_THROWS_WITH(sketch.loaded_from(bytes), "the buckets hold more values than the histogram");
}

}  // namespace
}  // namespace sketchdb::test
