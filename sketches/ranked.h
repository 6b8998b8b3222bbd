// What the sketches that answer percentiles share: count, extremes, and the step from ranks to an
// answer over a partly known set of values.
#pragma once

#include <algorithm>
#include <limits>

#include "sketches/sketch.h"

namespace sketchdb {

constexpr uint64_t kLargestCount = uint64_t{1} << 60U;

struct Extent {
  uint64_t count = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();

  void add(double value) {
    ++count;
    min = std::min(min, value);
    max = std::max(max, value);
  }
  void merge(const Extent& other) {
    count += other.count;
    min = std::min(min, other.min);
    max = std::max(max, other.max);
  }
  // The count, then the extremes unless it is zero.
  void write(ByteWriter& out) const;
  void read(ByteReader& in);
  // Throws Error unless the extremes are finite and in order.
  void verify() const;
};

class RankedSketch : public Sketch {
 public:
  Answer ask(const Question& question, const Sketch& maybe, double share) const final;
  uint64_t counted() const final { return extent_.count; }
  bool empty() const final { return extent_.count == 0; }

 protected:
  // The rank-th smallest value, for 1 < rank < count. The caller clamps it to the extremes.
  virtual Interval locate(uint64_t rank) const = 0;
  virtual Bound bound() const = 0;

  Extent extent_;

 private:
  Interval at_rank(uint64_t rank) const;
};

}  // namespace sketchdb
