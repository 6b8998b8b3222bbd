#include "sketches/histogram_grid.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <mutex>
#include <optional>

namespace sketchdb {

const HistogramGrid& HistogramGrid::of(int scale) {
  struct Lazy {
    std::once_flag once;
    std::optional<HistogramGrid> grid;
  };
  static std::array<Lazy, 11> grids;
  Lazy& lazy = grids.at(static_cast<size_t>(scale));
  std::call_once(lazy.once, [&] { lazy.grid = HistogramGrid(scale); });
  return *lazy.grid;
}

HistogramGrid::HistogramGrid(int scale)
    : scale_(scale), slice_shift_(kMantissaBits - static_cast<unsigned>(scale) - 1) {
  const int per_octave = 1 << scale;
  for (int i = 0; i <= per_octave; ++i) {
    const long double exact = std::exp2(static_cast<long double>(i) / per_octave);
    const auto nearest = static_cast<double>(exact);
    edges_.push_back(nearest > exact ? std::nextafter(nearest, 0.0) : nearest);
  }
  const auto mantissa = [&](size_t edge) {
    return std::bit_cast<uint64_t>(edges_[edge]) - std::bit_cast<uint64_t>(1.0);
  };
  size_t bucket = 0;
  for (uint64_t slice = 0; slice < 2 * (edges_.size() - 1); ++slice) {
    if (mantissa(bucket + 1) <= slice << slice_shift_) ++bucket;
    slices_.push_back({mantissa(bucket + 1), static_cast<int>(bucket)});
  }
}

Interval HistogramGrid::span(int bucket) const {
  const auto step = static_cast<size_t>(bucket & ((1 << scale_) - 1));
  const double low = edges_[step];
  const double high = edges_[step + 1];
  const auto scaled = [&](double mantissa) {
    return std::min(std::ldexp(mantissa, bucket >> scale_), std::numeric_limits<double>::max());
  };
  return {scaled(2 * low * high / (low + high)), scaled(low), scaled(high)};
}

}  // namespace sketchdb
