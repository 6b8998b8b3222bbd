#include "audit/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace sketchdb {

bool Score::passes(uint64_t independent) const {
  if (held == asked) return true;
  if (broken > 0) return false;
  const auto draws = static_cast<double>(std::min(estimated, independent));
  const double allowed = may_miss + 3 * std::sqrt(may_miss * (1 - may_miss) / draws);
  return static_cast<double>(asked - held) <= allowed * static_cast<double>(estimated);
}

double Score::width_at(double quantile) const {
  if (widths.empty()) return 0;
  std::vector<double> sorted = widths;
  std::ranges::sort(sorted);
  return sorted[static_cast<size_t>(quantile * static_cast<double>(sorted.size() - 1))];
}

const ExactValues& Judge::values(const SketchSpec& sketch, Span times) {
  const auto [place, is_new] = values_.try_emplace(
      {sketch.field, sketch.weight, sketch.kind->reads == Reads::kNumber, times.from, times.to});
  if (is_new) place->second = rows_.values({times, inquiry_.scope.dims}, sketch);
  return place->second;
}

Judge::Verdict Judge::of_number(const Probe& probe, const Answer& answer) {
  const auto against = [&](double truth, bool may_be_null) -> Verdict {
    if (answer.is_null()) return {may_be_null, truth, {}};
    return {answer.interval.holds(truth), truth, answer.interval};
  };
  if (probe.sketch == nullptr) {
    const auto count = static_cast<double>(rows_.count(inquiry_.scope));
    return against(count, count == 0);
  }

  const Measure& measure = *probe.question.measure;
  Span first_times = inquiry_.scope.times;
  Span second_times = first_times;
  if (measure.operands == Operands::kTwoConditions) {
    first_times.to = second_times.from =
        std::clamp(inquiry_.divide, first_times.from, first_times.to);
  }
  const ExactValues& first = values(*probe.sketch, first_times);
  const ExactValues& second = values(*probe.sketch, second_times);
  // Where there are no values there is nothing to miss, and a cut cell cannot tell.
  if (measure.yields == Yields::kNumber && first.numbers.empty())
    return {answer.is_null() || answer.bound != Bound::kExact, std::nullopt, {}};
  Question question = probe.question;
  if (measure.operands == Operands::kKey) question.key = inquiry_.keys.at(probe.sketch->field);
  return against(measure.exact(question, first, second),
                 measure.yields != Yields::kNumber && (first.keys.empty() || second.keys.empty()));
}

Judge::Verdict Judge::of_ranking(const Probe& probe, const Answer& answer) {
  const Ranking ranking = answer.ranking.value_or(Ranking());
  const ExactValues& exact = values(*probe.sketch, inquiry_.scope.times);
  for (const auto& [key, weight] : ranking.keys) {
    if (!weight.holds(exact.weight_of(key))) return {false, exact.weight_of(key), weight};
  }
  for (const auto& [key, weight] : exact.keys) {
    if ((answer.is_null() || weight > ranking.unlisted_upper) &&
        std::ranges::count(ranking.keys, key, &RankedKey::key) == 0)
      return {false, weight, {0, 0, ranking.unlisted_upper}};
  }
  if (ranking.keys.empty()) return {true, std::nullopt, {}};
  return {true, exact.weight_of(ranking.keys[0].key), ranking.keys[0].weight};
}

void Judge::judge(const Probe& probe, const Answer& answer, std::string_view sql, Score& score) {
  const bool ranks = probe.sketch && probe.question.measure->yields == Yields::kRanking;
  const auto [held, exact, interval] = ranks ? of_ranking(probe, answer) : of_number(probe, answer);
  ++score.asked;
  if (held) ++score.held;
  if (!held && miss_rate(answer.bound) == 0) ++score.broken;
  if (!held || interval.lower < interval.upper) ++score.estimated;
  if (!answer.is_null()) {
    score.bound = std::max(score.bound, answer.bound);
    score.may_miss = std::max(score.may_miss, miss_rate(answer.bound));
    const double truth = exact.value_or(0);
    const double width = answer.bound == Bound::kNone ? std::abs(interval.value - truth)
                                                      : (interval.upper - interval.lower) / 2;
    if (truth != 0) score.widths.push_back(width / std::abs(truth));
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
