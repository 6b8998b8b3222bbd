#include "sketches/theta.h"

#include <doctest/doctest.h>

#include "sketches/theta_bounds.h"
#include "tests/sketches/helpers.h"

namespace sketchdb::test {
namespace {

Tested set_of(int k, int from, int to) {
  Tested sketch("set", k);
  sketch.add_range(from, to);
  return sketch;
}

Interval compared(const Measure& measure, const Tested& first, const Tested& second) {
  const Tested none = first.fresh();
  return measure.compare({*first, *none}, {*second, *none}).interval;
}

TEST_CASE("a set of up to k items is exact, as are its overlaps") {
  const Tested first = set_of(4096, 0, 4096).reloaded();
  const Tested second = set_of(4096, 4000, 5000).reloaded();
  CHECK(is_exactly(first.ask(kDistinct), 4096));
  CHECK(is_exactly(compared(kIntersect, first, second), 96));
  CHECK(is_exactly(compared(kDifference, first, second), 4000));
  CHECK(is_exactly(compared(kDifference, second, first), 904));
}

TEST_CASE("a set depends on neither order, repeats nor the way it was merged") {
  Tested merged("set", 100);
  for (const int from : {6'000, 0, 3'000, 0})
    merged->merge(*set_of(100, from, from + 4'000).reloaded());
  merged.add_range(0, 3'000);
  CHECK(merged.bytes() == set_of(100, 0, 10'000).bytes());
  CHECK(merged.bytes().size() == 24 + 8 * 100);
}

TEST_CASE("a query's pool stays exact well past k") {
  Tested pool("set", {100, kDataSketchesSeed, 1, false, 0, true});
  for (int from = 0; from < 1'600; from += 100) pool->merge(*set_of(100, from, from + 100));
  CHECK(is_exactly(pool.ask(kDistinct), 1'600));
  CHECK(pool.bytes() == set_of(100, 0, 1'600).bytes());
}

TEST_CASE("an overlap that the sample missed is never a bare zero") {
  const Interval overlap = compared(kIntersect, set_of(64, 0, 64'000), set_of(64, 63'997, 128'000));
  CHECK(overlap.value == 0);
  CHECK(overlap.lower == 0);
  CHECK(overlap.upper > 2'500);
  CHECK(overlap.upper < 5'500);
}

TEST_CASE("an overlap is no larger than a side that is known exactly") {
  const Tested large = set_of(64, 0, 64'000);
  CHECK(compared(kIntersect, large, set_of(64, 0, 10)).upper == 10);
  CHECK(compared(kDifference, set_of(64, 0, 10), large).upper == 10);
  CHECK(is_exactly(compared(kIntersect, large, large.fresh()), 0));
  CHECK(compared(kDifference, large, large.fresh()).upper == large.ask(kDistinct).upper);
}

// The figures are the tabulated limits of a Poisson mean, and sums of binomial terms.
TEST_CASE("the bounds invert the binomial distribution") {
  CHECK(size_from_sample(0, 1e-6).upper == doctest::Approx(3.6889e6).epsilon(0.001));
  CHECK(size_from_sample(4, 1e-12).lower == doctest::Approx(1.0899e12).epsilon(0.002));
  CHECK(size_from_sample(4, 1e-12).upper == doctest::Approx(10.2416e12).epsilon(0.001));
  CHECK(size_from_sample(0, 0.5).upper == 5);
  const Interval half = size_from_sample(10, 0.5);
  CHECK((half.lower == 13 && half.value == 20 && half.upper == 32));
}

TEST_CASE("salted sets are merged by one who does not know the salt") {
  Tested salted("set", {64, 77});
  salted.add_range(0, 5);
  CHECK(salted.bytes() != set_of(64, 0, 5).bytes());
  Tested receiver("set", 64);
  receiver->merge(*receiver.loaded_from(salted.bytes()));
  CHECK(receiver.bytes() == salted.bytes());
}

}  // namespace
}  // namespace sketchdb::test
