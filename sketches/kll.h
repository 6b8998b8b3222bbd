// KLL quantiles (Karnin, Lang and Liberty, 2016), stored as Apache DataSketches' image of doubles.
//
// Compacting level h moves any value's rank by 0, or by 2^h either way on a fair coin. The sketch
// sums the squares of those moves, and Azuma's inequality turns the sum into a proven 95% interval
// for this sketch's own history. Merging without trim() adds nothing to it.
#pragma once

#include <vector>

#include "sketches/fold.h"
#include "sketches/ranked.h"

namespace sketchdb {

class Kll final : public RankedSketch {
 public:
  static constexpr Reads kReads = Reads::kNumber;
  static constexpr bool kTakesWeight = false;

  explicit Kll(const SketchParams& params);

  void add(const Item& item, double weight) override;
  void merge(const Sketch& other) override;
  [[gnu::noinline]] void trim() override;
  void write(ByteWriter& out) const override;
  void read(ByteReader& in) override;
  void export_to(ByteWriter& out) const override;
  void import_from(ByteReader& in) override;
  size_t memory() const override;

 private:
  Interval locate(uint64_t rank) const override;
  Bound bound() const override { return Bound::k95; }
  size_t level_capacity(size_t level) const;
  size_t capacity() const;
  size_t retained() const;
  void compact(size_t level);
  void read_image(ByteReader& in, bool foreign);
  void read_levels(ByteReader& in, bool foreign);

  uint16_t k_;
  uint16_t least_k_;  // Of all that compacted into this; DataSketches' own bound needs it.
  uint64_t coins_;
  double variance_ = 0;      // The sum of 4^h over all compactions.
  uint64_t worst_case_ = 0;  // The sum of 2^h: tighter than Azuma after very few of them.
  std::vector<std::vector<double>> levels_{1};  // An item on level h stands for 2^h values.
};

extern template void fold<Kll>(const Feed&);

}  // namespace sketchdb
