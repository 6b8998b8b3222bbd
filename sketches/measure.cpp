#include "sketches/measure.h"

#include <algorithm>
#include <cmath>

namespace sketchdb {
namespace {

// Neumaier's sum, in more bits than a sketch has.
double exact_sum(const Question& /*question*/, const ExactValues& values,
                 const ExactValues& /*second*/) {
  long double sum = 0;
  long double lost = 0;
  for (const long double number : values.numbers) {
    const long double next = sum + number;
    lost += std::abs(sum) >= std::abs(number) ? (sum - next) + number : (number - next) + sum;
    sum = next;
  }
  return static_cast<double>(sum + lost);
}

}  // namespace

uint64_t Fraction::rank_among(uint64_t count) const {
  const __uint128_t scaled = __uint128_t{numerator} * count;
  return std::max<uint64_t>(1, static_cast<uint64_t>((scaled + denominator - 1) / denominator));
}

double ExactValues::weight_of(std::string_view key) const {
  const auto found = std::ranges::partition_point(keys, [&](auto& one) { return one.first < key; });
  return found != keys.end() && found->first == key ? found->second : 0;
}

constexpr Measure kDistinct{
    "approx_count_distinct uniq approx_distinct uniqhll12 uniqcombined", "(ip)", Operands::kNone,
    Yields::kCount,
    [](auto&, auto& values, auto&) { return static_cast<double>(values.keys.size()); }};

constexpr Measure kPercentile{
    "percentile quantile approx_quantile approx_percentile percentile_disc quantile_disc",
    "(latency_ms, 0.99)", Operands::kQuantile, Yields::kNumber,
    [](auto& question, auto& values, auto&) {
      return values.numbers[question.quantile.rank_among(values.numbers.size()) - 1];
    }};

constexpr Measure kTop{"top approx_top_k topk", "(url, 10)", Operands::kKeyCount, Yields::kRanking};

constexpr Measure kSum{"sum", "(bytes)", Operands::kNone, Yields::kNumber, exact_sum};

constexpr Measure kAvg{"avg mean", "(bytes)", Operands::kNone, Yields::kNumber,
                       [](auto& question, auto& values, auto& second) {
                         return exact_sum(question, values, second) /
                                static_cast<double>(values.numbers.size());
                       }};

constexpr Measure kMin{"min", "(bytes)", Operands::kNone, Yields::kNumber,
                       [](auto&, auto& values, auto&) { return values.numbers.front(); }};

constexpr Measure kMax{"max", "(bytes)", Operands::kNone, Yields::kNumber,
                       [](auto&, auto& values, auto&) { return values.numbers.back(); }};

}  // namespace sketchdb
