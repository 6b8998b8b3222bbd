#include "sketches/ranked.h"

#include <cmath>

namespace sketchdb {

void Extent::write(ByteWriter& out) const {
  out.varint(count);
  if (count == 0) return;
  out.put(min);
  out.put(max);
}

void Extent::read(ByteReader& in) {
  count = in.varint();
  if (count == 0) return;
  min = in.get<double>();
  max = in.get<double>();
  verify();
}

void Extent::verify() const {
  require(std::isfinite(min) && std::isfinite(max) && min <= max, "the extremes are impossible");
}

Interval RankedSketch::at_rank(uint64_t rank) const {
  if (rank == 1) return Interval::exactly(extent_.min);
  if (rank == extent_.count) return Interval::exactly(extent_.max);
  const Interval found = locate(rank);
  const auto clamp = [&](double value) { return std::clamp(value, extent_.min, extent_.max); };
  return {clamp(found.value), clamp(found.lower), clamp(found.upper)};
}

Answer RankedSketch::ask(const Question& question, const Sketch& maybe, double /*share*/) const {
  const auto& unsure = static_cast<const RankedSketch&>(maybe);
  const RankedSketch& typical = empty() ? unsure : *this;
  Interval result = typical.at_rank(question.quantile.rank_among(typical.extent_.count));
  if (bound() == Bound::kNone) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    return Answer::of({result.value, -kInfinity, kInfinity}, Bound::kNone);
  }
  if (unsure.empty()) return Answer::of(result, bound());

  // The unsure values may all lie below the answer, or all above it.
  Extent all = extent_;
  all.merge(unsure.extent_);
  const uint64_t rank = question.quantile.rank_among(all.count);
  result.lower = rank > unsure.extent_.count ? at_rank(rank - unsure.extent_.count).lower : all.min;
  result.upper = rank <= extent_.count ? at_rank(rank).upper : all.max;
  return Answer::of(result, bound());
}

}  // namespace sketchdb
