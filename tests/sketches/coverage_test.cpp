#include <doctest/doctest.h>

#include "bench/coverage.h"
#include "tests/sketches/helpers.h"

namespace sketchdb::test {
namespace {

using namespace coverage;

void check_covers(const Subject& subject, uint64_t trials) {
  const Tallies tallies = measure(subject, trials);
  CHECK(tallies.size() >= 3);
  for (const auto& [name, sizes] : tallies) {
    const Verdict verdict = judge(subject, sizes);
    CHECK(sizes.rbegin()->first == subject.most_items);
    CHECK_MESSAGE(verdict.passed, std::string(subject.kind), " ", subject.size, " ",
                  std::string(name.first), " ", std::string(name.second), ": held ", verdict.share,
                  ", at worst ", verdict.worst_share, ", padding ", verdict.worst_padding);
  }
}

TEST_CASE("95% intervals hold, and are not padded") {
  check_covers({"distinct", 7, 10'000}, 1'000);
  check_covers({"distinct", 11, 20'000}, 1'000);
  check_covers({"quantile", 8, 2'000}, 300);
  check_covers({"quantile", 200, 20'000}, 200);
}

TEST_CASE("they hold under the hashes of other systems") {
  check_covers({"distinct", 14, 10'000, "redis"}, 400);
  check_covers({"distinct", 8, 10'000, "postgres"}, 1'000);
}

TEST_CASE("they hold for sets, and for overlaps however small") {
  check_covers({"set", 16, 2'000}, 500);
  check_covers({"set", 256, 5'000}, 400);
}

TEST_CASE("99% intervals hold") { check_covers({"frequency", 0, 20'000}, 100); }

TEST_CASE("certain intervals always hold") {
  check_covers({"bloom", 1'000, 20'000}, 30);
  check_covers({"histogram", 5, 20'000}, 30);
  check_covers({"topk", 10, 20'000}, 30);
  check_covers({"stats", 0, 20'000}, 30);
}

TEST_CASE("the coverage check fails intervals that are narrow or padded") {
  const auto passes = [](Bound bound, double half_width) {
    std::map<uint64_t, Tally> sizes;
    sizes[1].bound = bound;
    for (int error = 1; error <= 1'000; ++error) sizes[1].add({0, -half_width, half_width}, error);
    return judge({"distinct", 14, 1}, sizes).passed;
  };
  CHECK(passes(Bound::k95, 950));
  CHECK_FALSE(passes(Bound::k95, 935));
  CHECK_FALSE(passes(Bound::k95, 1'250));
  CHECK(passes(Bound::kCertain, 1'000));
  CHECK_FALSE(passes(Bound::kCertain, 999));
}

}  // namespace
}  // namespace sketchdb::test
