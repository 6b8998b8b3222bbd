#include <doctest/doctest.h>

#include <numeric>

#include "tests/sketches/helpers.h"

namespace sketchdb::test {
namespace {

using enum Measure;

double exact(const Question& question, std::vector<double> numbers) {
  std::ranges::sort(numbers);
  const double sum = std::accumulate(numbers.begin(), numbers.end(), 0.0);
  switch (question.measure) {
    case kPercentile:
      return numbers[question.quantile.rank_among(numbers.size()) - 1];
    case kDistinct:
      return static_cast<double>(std::unique(numbers.begin(), numbers.end()) - numbers.begin());
    case kSum:
      return sum;
    case kAvg:
      return sum / static_cast<double>(numbers.size());
    default:
      return question.measure == kMin ? numbers.front() : numbers.back();
  }
}

// Asks once, and holds the answer against each subset of the values that may be in.
void check_subsets(const Kind& kind, Measure measure, Dice& dice) {
  Tested in(kind.name, kind.size.usual);
  Tested maybe = in.fresh();
  const auto fill = [&](Tested& sketch, size_t count) {
    std::vector<double> numbers(count);
    const auto least = static_cast<double>(dice.below(40)) - 30;
    for (double& number : numbers) {
      number = least + static_cast<double>(dice.below(20));
      sketch.add(std::to_string(number), 1, number);
    }
    return numbers;
  };
  const std::vector<double> sure = fill(in, dice.below(3) * dice.below(15));
  const std::vector<double> unsure = fill(maybe, 1 + dice.below(6));
  const Question question{measure, {dice.below(21), 20}, 0};
  const Interval answer = in->ask(question, *maybe, dice.unit()).interval;
  CHECK(answer.holds(answer.value));

  for (size_t chosen = sure.empty() ? 1 : 0; chosen < size_t{1} << unsure.size(); ++chosen) {
    std::vector<double> numbers = sure;
    for (size_t i = 0; i < unsure.size(); ++i) {
      if ((chosen >> i & 1U) != 0) numbers.push_back(unsure[i]);
    }
    CHECK(answer.holds(exact(question, numbers)));
  }
}

TEST_CASE("an interval holds for every subset of the values that may be in") {
  Dice dice(1);
  for (const Kind& kind : kinds()) {
    for (const Measure measure : kind.measures) {
      INFO(std::string(kind.name), " ", static_cast<int>(measure));
      for (int round = 0; round < 500 && measure != kTop; ++round)
        check_subsets(kind, measure, dice);
    }
  }
}

TEST_CASE("values that may be in move a percentile by no more ranks than they number") {
  Tested in("quantile", 200);
  Tested maybe = in.fresh();
  in.add_range(1, 101);
  maybe.add_range(-5, 5);
  const Interval median = in->ask({kPercentile, {1, 2}, 0}, *maybe, 0.5).interval;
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
