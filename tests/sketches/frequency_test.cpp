#include "sketches/frequency.h"

#include <doctest/doctest.h>

#include "tests/sketches/helpers.h"

namespace sketchdb::test {
namespace {

Interval count_of(const Tested& sketch, const std::string& key) {
  return sketch.ask({&kFrequency, {}, 0, key}).interval;
}

TEST_CASE("up to 1,024 keys are counted exactly, in a few bytes each") {
  Tested sketch("frequency", 0);
  sketch.add("one");
  CHECK(sketch.bytes().size() == 11);
  CHECK(sketch->memory() < 200);
  for (const int keys : {1'023, 500, 3}) sketch.add_range(0, keys);
  const Tested loaded = sketch.reloaded();
  CHECK(is_exactly(count_of(loaded, "2"), 3));
  CHECK(is_exactly(count_of(loaded, "1000"), 1));
  CHECK(is_exactly(count_of(loaded, "never"), 0));
}

TEST_CASE("merged frequencies equal those of one sketch, with the same rows on every machine") {
  Tested whole("frequency", 0);
  Tested merged = whole.fresh();
  for (const int keys : {10, 5'000, 700}) {
    Tested part = whole.fresh();
    part.add_range(0, keys);
    whole.add_range(0, keys);
    merged->merge(*part.reloaded());
  }
  CHECK(merged.bytes() == whole.bytes());
  CHECK(xxh3(whole.bytes()) == 0xe22e1bfe027f5d3f);
  CHECK(whole->memory() > 8 * 5 * 2'719);
}

TEST_CASE("frequencies hold on the stream that strains them most") {
  // As many keys as possible are each just heavier than the error allowed.
  Tested sketch("frequency", 0);
  for (int round = 0; round < 101; ++round) sketch.add_range(0, 980);
  sketch.add_range(1'000, 2'000);
  sketch->trim();
  int missed = 0;
  for (int key = 0; key < 20'000; ++key) {
    const Interval count = count_of(sketch, std::to_string(key));
    const double truth = key < 980 ? 101 : key >= 1'000 && key < 2'000 ? 1 : 0;
    CHECK(count.upper >= truth);
    CHECK(count.upper - count.lower < 100);
    missed += count.holds(truth) ? 0 : 1;
  }
  CHECK(missed > 10);
  CHECK(missed < 200);
}

}  // namespace
}  // namespace sketchdb::test
