#include <doctest/doctest.h>

#include <cmath>

#include "tests/sketches/helpers.h"

namespace sketchdb::test {
namespace {

TEST_CASE("a t-digest claims no bound, even where it is right") {
  Tested digest("tdigest", 200);
  digest.add_range(1, 51);
  const Answer median = digest.reloaded().ask({&kPercentile, {1, 2}});
  CHECK(median.bound == Bound::kNone);
  CHECK(median.interval.value == 25);
  CHECK((std::isinf(median.interval.lower) && std::isinf(median.interval.upper)));
}

TEST_CASE("a t-digest is close in rank, and closest in the tails, however it was merged") {
  for (const int cells : {1, 7, 500}) {
    Dice dice(static_cast<uint64_t>(cells));
    Tested all("tdigest", 200);
    std::vector<double> values;
    for (int cell = 0; cell < cells; ++cell) {
      Tested part = all.fresh();
      for (int i = 0; i < 100'000 / cells; ++i)
        part.add(values.emplace_back(std::exp(10 * dice.unit() + cell % 3)));
      all->merge(*part.reloaded());
    }
    std::ranges::sort(values);
    const Tested stored = all.reloaded();
    for (const auto& [permille, most] :
         {std::pair{1U, 0.0001}, {500U, 0.003}, {990U, 0.0003}, {999U, 0.0001}}) {
      const auto rank =
          std::ranges::lower_bound(values, stored.quantile(permille, 1'000).value) - values.begin();
      CHECK(std::abs(static_cast<double>(rank) / static_cast<double>(values.size()) -
                     permille / 1e3) < most);
    }
    CHECK(stored.quantile(1, 1).value == values.back());
    CHECK(all.bytes().size() < 5'500);
  }
}

TEST_CASE("a t-digest's means stay finite between the largest doubles") {
  Tested digest("tdigest", 10);
  for (int i = 0; i < 3'000; ++i) digest.add(i % 3 == 0 ? -1.7e308 : 1.7e308);
  CHECK(digest.reloaded().quantile(9, 10).value == 1.7e308);
  CHECK(std::isfinite(digest.reloaded().quantile(1, 3).value));
}

}  // namespace
}  // namespace sketchdb::test
