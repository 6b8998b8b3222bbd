#include "sketches/bloom.h"

#include <doctest/doctest.h>

#include <cmath>

#include "tests/sketches/helpers.h"

namespace sketchdb::test {
namespace {

Answer look_up(const Tested& filter, int key) {
  return filter.ask({&kMightContain, {}, 0, std::to_string(key)});
}

TEST_CASE("a filter has every key, and errs at the rate that it states") {
  constexpr int kAbsent = 40'000;
  for (const auto& [keys, usual_rate] :
       {std::pair{20, 0.0}, {1'000, 0.00025}, {2'000, 0.01}, {6'000, 0.43}}) {
    Tested half("bloom", 2'000);
    Tested merged = half.fresh();
    half.add_range(0, keys / 2);
    merged.add_range(keys / 2, keys);
    merged->merge(*half.reloaded());
    const Tested filter = merged.reloaded();
    int found = 0;
    for (int key = 0; key < keys + kAbsent; ++key) {
      const bool yes = look_up(filter, key).interval.value == 1;
      if (key < keys) REQUIRE(yes);
      found += key >= keys && yes ? 1 : 0;
    }
    const double rate = look_up(filter, 0).false_positive_rate.value();
    CHECK(std::abs(rate - usual_rate) <= usual_rate / 6 + 1e-15);
    CHECK(std::abs(found - rate * kAbsent) <= 3 * std::sqrt(rate * kAbsent));
  }
}

TEST_CASE("a filter of a few keys is small, whatever it was sized for") {
  Tested filter("bloom", 10'000'000);
  for (int round = 0; round < 1'000; ++round) filter.add_range(0, 3);
  CHECK(filter.bytes().size() == 2 + 3 * 16);
  CHECK(filter->memory() < 300);
}

TEST_CASE("a key that only unsure items have is a yes without a rate") {
  Tested in("bloom", 1'000);
  Tested maybe = in.fresh();
  in.add("sure");
  maybe.add("unsure");
  const auto ask = [&](const char* key) {
    return in->ask({&kMightContain, {}, 0, key}, *maybe, 0.5);
  };
  CHECK(ask("sure").false_positive_rate.has_value());
  CHECK(ask("unsure").interval.value == 1);
  CHECK_FALSE(ask("unsure").false_positive_rate.has_value());
  CHECK(is_exactly(ask("other").interval, 0));
}

}  // namespace
}  // namespace sketchdb::test
