// A merging t-digest (Dunning and Ertl, 2019) with the scale function k2, stored as Apache
// DataSketches' image of doubles. It is usually close, most of all in the tails, but some inputs
// make it almost arbitrarily wrong, so its answers have no bound.
#pragma once

#include <vector>

#include "sketches/fold.h"
#include "sketches/ranked.h"

namespace sketchdb {

class TDigest final : public RankedSketch {
 public:
  static constexpr Reads kReads = Reads::kNumber;
  static constexpr bool kTakesWeight = false;

  explicit TDigest(const SketchParams& params)
      : k_(static_cast<size_t>(params.size)), expected_(params.expected) {}

  void add(const Item& item, double weight) override;
  void merge(const Sketch& other) override;
  void trim() override;
  void write(ByteWriter& out) const override;
  void read(ByteReader& in) override;
  void import_from(ByteReader& in) override;
  size_t memory() const override;

 private:
  struct Centroid {
    double mean;
    double weight;
  };

  Interval locate(uint64_t rank) const override;
  Bound bound() const override { return Bound::kNone; }

  [[gnu::noinline]] void make_room();
  // Makes each buffered value a centroid.
  void flush();
  void take(std::span<const Centroid> ascending);
  void compress();
  // Returns the image's k.
  size_t read_image(ByteReader& in, bool may_be_floats);
  template <typename Number, typename Weight>
  void read_values(ByteReader& in, size_t centroids, size_t buffered);

  size_t k_;
  size_t expected_;
  bool compressed_ = true;
  bool backwards_ = false;           // Passes alternate in direction, so that their bias cancels.
  std::vector<Centroid> centroids_;  // By mean.
  std::vector<double> buffer_;
};

extern template void fold<TDigest>(const Feed&);

}  // namespace sketchdb
