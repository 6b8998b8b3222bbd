#include <doctest/doctest.h>

#include <map>

#include "tests/sketches/helpers.h"

namespace sketchdb::test {
namespace {

// Some values for certain, and a few that may be in.
struct Filled {
  Tested in;
  Tested maybe = in.fresh();
  std::vector<double> sure{};
  std::vector<double> unsure{};

  Filled(const Kind& kind, Dice& dice) : in(kind, kind.size.usual) {
    const auto fill = [&](Tested& sketch, std::vector<double>& numbers, size_t count) {
      const auto least = static_cast<double>(dice.below(40)) - 30;
      while (numbers.size() < count) {
        numbers.push_back(least + static_cast<double>(dice.below(20)));
        sketch.add(std::to_string(numbers.back()), 1, numbers.back());
      }
    };
    fill(in, sure, dice.below(3) * dice.below(15));
    fill(maybe, unsure, 1 + dice.below(6));
  }

  // With those of the unsure values whose bit is set.
  ExactValues values(size_t chosen) const {
    ExactValues values{sure, {}};
    for (size_t i = 0; i < unsure.size(); ++i) {
      if ((chosen >> i & 1U) != 0) values.numbers.push_back(unsure[i]);
    }
    std::ranges::sort(values.numbers);
    std::map<std::string, double> counts;
    for (const double number : values.numbers) ++counts[std::to_string(number)];
    values.keys.assign(counts.begin(), counts.end());
    return values;
  }
};

// Asks once, and holds the answer against each subset of the values that may be in.
void check_subsets(const Kind& kind, const Measure& measure, Dice& dice) {
  const Filled first(kind, dice);
  const Filled second(kind, dice);
  const Question question{&measure,
                          {dice.below(21), 20},
                          0,
                          std::to_string(first.unsure[0] + static_cast<double>(dice.below(2)))};
  const Side side{*first.in, *first.maybe, dice.unit()};
  const Interval answer =
      (measure.compare ? measure.compare(side, {*second.in, *second.maybe, dice.unit()})
                       : side.in.ask(question, side.maybe, side.share))
          .interval;
  CHECK(answer.holds(answer.value));
  for (size_t chosen = first.sure.empty() ? 1 : 0; chosen < size_t{1} << first.unsure.size();
       ++chosen) {
    CHECK(answer.holds(measure.exact(question, first.values(chosen), second.values(dice.bits()))));
  }
}

TEST_CASE("an interval holds for every subset of the values that may be in") {
  Dice dice(1);
  for (const Kind& kind : kinds()) {
    for (const Measure* measure : kind.measures) {
      INFO(std::string(kind.name), " ", std::string(measure->name()));
      for (int round = 0; round < 200 && measure->exact; ++round)
        check_subsets(kind, *measure, dice);
    }
  }
}

TEST_CASE("values that may be in move a percentile by no more ranks than they number") {
  Tested in("quantile", 200);
  Tested maybe = in.fresh();
  in.add_range(1, 101);
  maybe.add_range(-5, 5);
  const Interval median = in->ask({&kPercentile, {1, 2}, 0}, *maybe, 0.5).interval;
  CHECK((median.lower == 45 && median.value == 50 && median.upper == 55));
}

TEST_CASE("a quantile's rank is worked out in decimal") {
  CHECK(Fraction{55, 100}.rank_among(100) == 55);
  CHECK(Fraction{551, 1'000}.rank_among(100) == 56);
  CHECK(Fraction{0, 1}.rank_among(100) == 1);
  CHECK(Fraction{999, 999}.rank_among(UINT64_MAX) == UINT64_MAX);
}

}  // namespace
}  // namespace sketchdb::test
