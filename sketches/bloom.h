// A Bloom filter: whether a key came. A no is certain, and a yes comes with the chance that a key
// which never came would get one too: 1% once it holds the number of keys that it was sized for.
//
// It is the filter of Apache DataSketches' createByAccuracy(keys, 0.01, 9001), and is stored as
// that image. While it has few keys it keeps their two hashes instead of the bits.
#pragma once

#include "sketches/fold.h"
#include "sketches/hash_list.h"

namespace sketchdb {

extern const Measure kMightContain;

class Bloom;
template <>
void fold<Bloom>(const Feed& feed);

class Bloom final : public Sketch {
 public:
  static constexpr Reads kReads = Reads::kLookup;
  static constexpr bool kTakesWeight = false;

  explicit Bloom(const SketchParams& params);

  void add(const Item& item, double weight) override;
  void merge(const Sketch& other) override;
  void trim() override;
  void write(ByteWriter& out) const override;
  void read(ByteReader& in) override;
  void export_to(ByteWriter& out) const override;
  void import_from(ByteReader& in) override;
  Answer ask(const Question& question, const Sketch& maybe, double share) const override;
  bool empty() const override { return few_.entries().empty() && words_.empty(); }
  size_t memory() const override;

 private:
  friend void fold<Bloom>(const Feed& feed);

  struct Entry {
    uint64_t hash;
    uint64_t step;

    static Entry of(std::string_view key);
    void absorb(const Entry& /*other*/) {}
  };

  uint64_t bit(const Entry& entry, uint64_t probe) const;
  void add(const Entry& entry);
  void set_bits(const Entry& entry);
  [[gnu::noinline]] void make_dense();
  bool contains(const Entry& entry) const;
  double false_positive_rate() const;

  uint64_t bit_count_;
  uint64_t inverse_;             // 2^64 over the bit count, which spares a division for each probe.
  HashList<Entry> few_;          // Empty once dense.
  std::vector<uint64_t> words_;  // Empty until then.
};

}  // namespace sketchdb
