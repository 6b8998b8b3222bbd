// A Theta sketch: the k least hashes of a set. It counts distinct items with a 95% interval of
// about +-1.96 / sqrt(k), and unlike a HyperLogLog it can be intersected.
//
// Every hash below theta is kept, so two sketches sample the same items wherever their thetas
// overlap. It hashes as Apache DataSketches does, and is stored as that library's compact image.
#pragma once

#include <vector>

#include "sketches/fold.h"

namespace sketchdb {

extern const Measure kIntersect;
extern const Measure kDifference;

class Theta final : public Sketch {
 public:
  static constexpr Reads kReads = Reads::kIdentity;
  static constexpr bool kTakesWeight = false;

  explicit Theta(const SketchParams& params);

  void add(const Item& item, double weight) override;
  void merge(const Sketch& other) override;
  void trim() override;
  void write(ByteWriter& out) const override;
  void read(ByteReader& in) override;
  Answer ask(const Question& question, const Sketch& maybe, double share) const override;
  bool empty() const override { return hashes_.empty() && theta_ == kWhole; }
  size_t memory() const override { return sizeof *this + hashes_.capacity() * sizeof(uint64_t); }

  // Counts the items of `first` that are in `second`, or else those that are not.
  static Answer compare(const Side& first, const Side& second, bool shared);

 private:
  static constexpr uint64_t kWhole = INT64_MAX;  // The theta of a sketch that has dropped nothing.

  [[gnu::noinline]] void make_room();
  // Sorts the hashes, and keeps at most `most` different ones.
  void settle(size_t most);
  // A settled copy, of this alone or of this and `more`.
  Theta settled(const Sketch* more = nullptr) const;
  void read_packed(ByteReader& in, unsigned width, size_t count);

  // These three take settled sketches.
  std::span<const uint64_t> below(uint64_t theta) const;
  Interval size() const;
  Interval size_against(const Theta& other, bool shared) const;

  size_t k_;
  size_t pool_k_;
  uint64_t seed_;
  size_t expected_;
  uint64_t theta_ = kWhole;
  std::vector<uint64_t> hashes_;  // Until settled, in any order and some perhaps past theta.
  size_t settled_size_ = 0;       // At this size they ascend, without repeats.
};

extern template void fold<Theta>(const Feed&);

}  // namespace sketchdb
