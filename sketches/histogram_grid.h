// The bucket edges of one histogram scale. Works on a double's bits, since a rounded logarithm
// would put values near an edge in the wrong bucket.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "sketches/answer.h"

namespace sketchdb {

class HistogramGrid {
 public:
  static const HistogramGrid& of(int scale);

  // The bucket of a finite value above zero.
  int bucket(double magnitude) const {
    if (magnitude < 0x1p-1022) [[unlikely]] {
      return normal_bucket(magnitude * 0x1p64) - (64 << scale_);
    }
    return normal_bucket(magnitude);
  }

  // The bucket's edges, and the point whose relative distance to both is least.
  Interval span(int bucket) const;

 private:
  static constexpr unsigned kMantissaBits = 52;

  explicit HistogramGrid(int scale);

  int normal_bucket(double magnitude) const {
    // Taking the double just below makes upper edges inclusive, powers of two among them.
    const uint64_t bits = std::bit_cast<uint64_t>(magnitude) - 1;
    const uint64_t mantissa = bits & ((uint64_t{1} << kMantissaBits) - 1);
    const Slice& slice = slices_[mantissa >> slice_shift_];
    const int exponent = static_cast<int>(bits >> kMantissaBits) - 1023;
    return exponent * (1 << scale_) + slice.bucket + (mantissa >= slice.next_edge ? 1 : 0);
  }

  // Mantissas are cut into slices so narrow that each holds at most one edge.
  struct Slice {
    uint64_t next_edge;
    int bucket;
  };

  int scale_;
  unsigned slice_shift_;
  std::vector<double> edges_;  // From 1 to 2, each rounded down.
  std::vector<Slice> slices_;
};

}  // namespace sketchdb
