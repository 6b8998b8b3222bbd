#include "sketches/stats.h"

#include <cmath>

namespace sketchdb {
namespace {

// Ends worked out in doubles may have been rounded inward.
Interval outward(Interval interval) {
  constexpr double kRounding = 0x1p-50;
  const auto margin = [](double end) {
    return end == std::floor(end) && std::abs(end) < 0x1p53 ? 0 : std::abs(end) * kRounding;
  };
  interval.lower -= margin(interval.lower);
  interval.upper += margin(interval.upper);
  interval.value = std::min(std::max(interval.value, interval.lower), interval.upper);
  return interval;
}

}  // namespace

// Knuth's two-sum: `residue_` gains exactly what rounding took from `sum_`.
void Stats::accumulate(double value) {
  const double rounded = sum_ + value;
  const double taken = rounded - sum_;
  residue_ += (sum_ - (rounded - taken)) + (value - taken);
  sum_ = rounded;
}

void Stats::add(const Item& item, double /*weight*/) {
  extent_.add(item.number);
  accumulate(item.number);
}

void Stats::merge(const Sketch& other) {
  const auto& that = static_cast<const Stats&>(other);
  extent_.merge(that.extent_);
  accumulate(that.sum_);
  residue_ += that.residue_;
}

void Stats::write(ByteWriter& out) const {
  extent_.write(out);
  out.put(sum_);
  out.put(residue_);
}

void Stats::read(ByteReader& in) {
  extent_.read(in);
  sum_ = in.get<double>();
  residue_ = in.get<double>();
}

// The product's rounding error is added too, since it would show where the two nearly cancel.
double Stats::sum_plus(double count, double value) const {
  Stats copy = *this;
  copy.accumulate(count * value);
  copy.accumulate(std::fma(count, value, -(count * value)));
  return copy.sum();
}

Interval Stats::sum_with(const Stats& maybe, double share) const {
  if (maybe.empty()) return Interval::exactly(sum());
  Stats all = *this;
  all.merge(maybe);
  const Extent& unsure = maybe.extent_;
  const auto count = static_cast<double>(unsure.count);
  return outward({sum() + share * maybe.sum(),
                  unsure.max <= 0 ? all.sum() : sum_plus(count, std::min(unsure.min, 0.0)),
                  unsure.min >= 0 ? all.sum() : sum_plus(count, std::max(unsure.max, 0.0))});
}

Interval Stats::avg_with(const Stats& maybe, double share) const {
  const auto n = static_cast<double>(extent_.count);
  const auto m = static_cast<double>(maybe.extent_.count);
  if (maybe.empty()) return Interval::exactly(sum() / n);
  if (empty()) return outward({maybe.sum() / m, maybe.extent_.min, maybe.extent_.max});
  // An overflow gives NaN, which min and max pass on only from their first argument.
  return outward({(sum() + share * maybe.sum()) / (n + share * m),
                  std::min(sum_plus(m, maybe.extent_.min) / (n + m), sum() / n),
                  std::max(sum_plus(m, maybe.extent_.max) / (n + m), sum() / n)});
}

Interval Stats::min_with(const Stats& maybe) const {
  const double least = std::min(extent_.min, maybe.extent_.min);
  if (empty()) return {least, least, maybe.extent_.max};
  return {extent_.min, least, extent_.min};
}

Interval Stats::max_with(const Stats& maybe) const {
  const double greatest = std::max(extent_.max, maybe.extent_.max);
  if (empty()) return {greatest, maybe.extent_.min, greatest};
  return {extent_.max, extent_.max, greatest};
}

Answer Stats::ask(const Question& question, const Sketch& maybe, double share) const {
  const auto& unsure = static_cast<const Stats&>(maybe);
  const Bound bound = unsure.empty() ? Bound::kExact : Bound::kCertain;
  if (question.measure == &kMin) return Answer::of(min_with(unsure), bound);
  if (question.measure == &kMax) return Answer::of(max_with(unsure), bound);
  const Interval result =
      question.measure == &kSum ? sum_with(unsure, share) : avg_with(unsure, share);
  if (!std::isfinite(result.value) || !std::isfinite(result.lower) ||
      !std::isfinite(result.upper)) {
    return Answer::null("the sum is too large for a double; min and max can still be asked");
  }
  return Answer::of(result, bound);
}

template void fold<Stats>(const Feed&);

}  // namespace sketchdb
