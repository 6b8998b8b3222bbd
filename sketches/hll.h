// HyperLogLog: counts distinct items, with a 95% interval of about +-2.04 / sqrt(2^p).
//
// It hashes and picks registers as Apache DataSketches does, and is stored as that library's
// compact image. While it holds few items it keeps their 32-bit coupons, which nearly never
// collide.
#pragma once

#include <vector>

#include "sketches/fold.h"
#include "sketches/hash.h"
#include "sketches/hll_image.h"

namespace sketchdb {

class Hll : public Sketch {
 public:
  static constexpr Reads kReads = Reads::kIdentity;
  static constexpr bool kTakesWeight = false;

  explicit Hll(const SketchParams& params)
      : precision_(params.size), seed_(params.hash_seed), expected_(params.expected) {}

  void add(const Item& item, double weight) override;
  void merge(const Sketch& other) final;
  [[gnu::noinline]] void trim() final;
  void write(ByteWriter& out) const final;
  void read(ByteReader& in) final;
  void import_from(ByteReader& in) override;
  Answer ask(const Question& question, const Sketch& maybe, double share) const final;
  bool empty() const final { return coupons_.empty() && registers_.empty(); }
  size_t memory() const final;

 protected:
  // For the kinds that hash as another system does.
  unsigned precision() const { return static_cast<unsigned>(precision_); }
  // Zero, except where the audit tries other seeds.
  uint64_t seed_change() const { return seed_ ^ kDataSketchesSeed; }
  void add_coupon(uint32_t coupon) {
    if (registers_.empty() && coupons_.size() == coupons_.capacity()) [[unlikely]]
      make_room();
    if (!registers_.empty()) return raise_registers(registers_, {&coupon, 1});
    coupons_.push_back(coupon);
  }
  // Those of a higher precision are folded.
  void add_registers(std::span<const uint8_t> values);
  std::vector<uint8_t> registers() const;
  // Throws Error unless a sketch with this many bits of index can be taken in.
  void require_precision(unsigned theirs) const;

 private:
  size_t register_count() const { return size_t{1} << static_cast<unsigned>(precision_); }
  // DataSketches turns dense past the same count. Below p = 8 it reads no set, only a list.
  size_t most_coupons() const { return precision_ < 8 ? 7 : register_count() * 3 / 32; }

  [[gnu::noinline]] void make_room();
  void make_dense();
  Interval estimate() const;

  int precision_;
  uint64_t seed_;
  size_t expected_;
  std::vector<uint32_t> coupons_;  // May hold repeats until trim(). Empty once dense.
  size_t trimmed_size_ = 0;        // Coupons are only appended, so at this size there is no repeat.
  std::vector<uint8_t> registers_;  // Empty while sparse.
};

extern template void fold<Hll>(const Feed&);

}  // namespace sketchdb
