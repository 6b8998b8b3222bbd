// A base-2 exponential histogram on OpenTelemetry's grid. Counts are exact, so the bucket that
// holds a rank is certain to hold its value: within +-1.1% at scale 5.
//
// Bucket i holds magnitudes in (b^i, b^(i+1)], where b = 2^(2^-scale). Buckets come in pages that
// exist only once used, so an outlier costs one page and never coarsens the rest.
#pragma once

#include <array>
#include <vector>

#include "sketches/fold.h"
#include "sketches/ranked.h"

namespace sketchdb {

class HistogramGrid;

class Histogram final : public RankedSketch {
 public:
  static constexpr Reads kReads = Reads::kNumber;
  static constexpr bool kTakesWeight = false;

  explicit Histogram(const SketchParams& params);

  void add(const Item& item, double weight) override;
  void merge(const Sketch& other) override;
  void write(ByteWriter& out) const override;
  void read(ByteReader& in) override;
  size_t memory() const override;

 private:
  static constexpr int kPageBits = 5;
  using Page = std::array<uint64_t, size_t{1} << kPageBits>;

  // The buckets of one sign.
  class Side {
   public:
    Page& page(int number);
    void merge(const Side& other);
    void write(ByteWriter& out) const;
    // Returns the sum of the counts read.
    uint64_t read(ByteReader& in, const HistogramGrid& grid);
    uint64_t count() const;
    // The bucket that holds the rank-th smallest magnitude.
    int bucket_at(uint64_t rank) const;
    size_t memory() const;

   private:
    [[gnu::noinline]] Page& add_page(int number);
    template <typename Visit>
    void each_page(Visit visit) const;

    int first_ = 0;                 // The page number of places_[0].
    std::vector<uint32_t> places_;  // One more than the index in pages_, or 0.
    std::vector<Page> pages_;
  };

  Interval locate(uint64_t rank) const override;
  Bound bound() const override { return Bound::kCertain; }

  const HistogramGrid* grid_;
  uint64_t zeros_ = 0;
  Side positive_;
  Side negative_;
};

extern template void fold<Histogram>(const Feed&);

}  // namespace sketchdb
