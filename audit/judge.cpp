#include "audit/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace sketchdb {
namespace {

// Neumaier's sum, in more bits than the sketch has.
long double precise_sum(const std::vector<double>& numbers) {
  long double sum = 0;
  long double lost = 0;
  for (const long double number : numbers) {
    const long double next = sum + number;
    lost += std::abs(sum) >= std::abs(number) ? (sum - next) + number : (number - next) + sum;
    sum = next;
  }
  return sum + lost;
}

}  // namespace

bool Score::passes(uint64_t independent) const {
  if (held == asked) return true;
  if (broken > 0) return false;
  const auto draws = static_cast<double>(std::min(estimated, independent));
  const double allowed = 0.05 + 3 * std::sqrt(0.05 * 0.95 / draws);
  return static_cast<double>(asked - held) <= allowed * static_cast<double>(estimated);
}

double Score::width_at(double quantile) const {
  if (widths.empty()) return 0;
  std::vector<double> sorted = widths;
  std::ranges::sort(sorted);
  return sorted[static_cast<size_t>(quantile * static_cast<double>(sorted.size() - 1))];
}

std::optional<double> Judge::exact(const Probe& probe) {
  if (probe.sketch == nullptr) return static_cast<double>(rows_.count(scope_));
  const std::string& field = probe.sketch->field;
  if (probe.question.measure == Measure::kDistinct)
    return static_cast<double>(rows_.count_distinct(scope_, field));
  if (!numbers_.contains(field)) numbers_[field] = rows_.sorted_numbers(scope_, field);
  const std::vector<double>& numbers = numbers_[field];
  if (numbers.empty()) return std::nullopt;
  switch (probe.question.measure) {
    case Measure::kPercentile:
      return numbers[probe.question.quantile.rank_among(numbers.size()) - 1];
    case Measure::kMin:
      return numbers.front();
    case Measure::kMax:
      return numbers.back();
    case Measure::kSum:
      return static_cast<double>(precise_sum(numbers));
    default:
      return static_cast<double>(precise_sum(numbers)) / static_cast<double>(numbers.size());
  }
}

Judge::Verdict Judge::of_number(const Probe& probe, const Answer& answer) {
  const std::optional<double> truth = exact(probe);
  // Where there are no values there is nothing to miss, and a cut cell cannot tell.
  if (!truth) return {answer.is_null() || answer.bound != Bound::kExact, truth, {}};
  if (answer.is_null())
    return {*truth == 0 && probe.question.measure == Measure::kDistinct, truth, {}};
  return {answer.interval.holds(*truth), truth, answer.interval};
}

Judge::Verdict Judge::of_ranking(const Probe& probe, const Answer& answer) {
  const Ranking ranking = answer.ranking.value_or(Ranking());
  std::map<std::string_view, double> listed;
  std::optional<Verdict> miss;
  rows_.each_key(scope_, probe.sketch->field, probe.sketch->weight,
                 [&](std::string_view key, double weight) {
                   const auto found = std::ranges::find(ranking.keys, key, &RankedKey::key);
                   if (found != ranking.keys.end()) {
                     listed[found->key] = weight;
                   } else if (answer.is_null() || weight > ranking.unlisted_upper) {
                     miss = {false, weight, {0, 0, ranking.unlisted_upper}};
                   }
                 });
  for (const auto& [key, weight] : ranking.keys) {
    if (!weight.holds(listed[key])) miss = {false, listed[key], weight};
  }
  if (miss) return *miss;
  if (ranking.keys.empty()) return {true, std::nullopt, {}};
  return {true, listed[ranking.keys[0].key], ranking.keys[0].weight};
}

void Judge::judge(const Probe& probe, const Answer& answer, std::string_view sql, Score& score) {
  const bool ranks = probe.question.measure == Measure::kTop;
  const auto [held, exact, interval] = ranks ? of_ranking(probe, answer) : of_number(probe, answer);
  ++score.asked;
  if (held) ++score.held;
  if (!held && (answer.is_null() || answer.bound != Bound::k95)) ++score.broken;
  if (!held || interval.lower < interval.upper) ++score.estimated;
  if (!answer.is_null()) {
    score.bound = std::max(score.bound, answer.bound);
    if (exact.value_or(0) != 0)
      score.widths.push_back((interval.upper - interval.lower) / 2 / std::abs(*exact));
  }
  if (!held && score.first_miss.empty()) {
    const std::string given =
        answer.is_null() ? "NULL" : fmt::format("{} to {}", interval.lower, interval.upper);
    score.first_miss = fmt::format("the exact answer is {} and the file said {}, {}",
                                   exact ? fmt::format("{}", *exact) : "NULL", given,
                                   sql.substr(sql.find("WHERE ts >=")));
  }
}

}  // namespace sketchdb
