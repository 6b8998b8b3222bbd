// Count, sum, least and greatest. The sum carries its own rounding error in a second double, so the
// order of events and merges shows in it only if it needs more than about 30 digits.
#pragma once

#include "sketches/fold.h"
#include "sketches/ranked.h"

namespace sketchdb {

class Stats final : public Sketch {
 public:
  static constexpr Reads kReads = Reads::kNumber;
  static constexpr bool kTakesWeight = false;

  explicit Stats(const SketchParams& /*params*/) {}

  void add(const Item& item, double weight) override;
  void merge(const Sketch& other) override;
  void write(ByteWriter& out) const override;
  void read(ByteReader& in) override;
  Answer ask(const Question& question, const Sketch& maybe, double share) const override;
  bool empty() const override { return extent_.count == 0; }
  uint64_t counted() const override { return extent_.count; }
  size_t memory() const override { return sizeof *this; }

 private:
  void accumulate(double value);
  double sum() const { return sum_ + residue_; }
  double sum_plus(double count, double value) const;
  Interval sum_with(const Stats& maybe, double share) const;
  Interval avg_with(const Stats& maybe, double share) const;
  Interval min_with(const Stats& maybe) const;
  Interval max_with(const Stats& maybe) const;

  Extent extent_;
  double sum_ = 0;
  double residue_ = 0;
};

extern template void fold<Stats>(const Feed&);

}  // namespace sketchdb
