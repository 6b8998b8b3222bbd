// A Count-Min sketch (Cormode and Muthukrishnan, 2005): how often any key came. It never counts too
// few, and 99 times in 100 at most 0.1% of all items too many.
//
// DataSketches takes its rows' seeds from the C++ library that it was built with, so its image is
// not portable. These rows have fixed seeds and a format of their own. Up to 1,024 keys are kept as
// their 64-bit hashes instead, and counted exactly.
#pragma once

#include "sketches/fold.h"
#include "sketches/hash_list.h"

namespace sketchdb {

extern const Measure kFrequency;

class Frequency final : public Sketch {
 public:
  static constexpr Reads kReads = Reads::kLookup;
  static constexpr bool kTakesWeight = false;

  explicit Frequency(const SketchParams& params);

  void add(const Item& item, double weight) override;
  void merge(const Sketch& other) override;
  void trim() override;
  void write(ByteWriter& out) const override;
  void read(ByteReader& in) override;
  Answer ask(const Question& question, const Sketch& maybe, double share) const override;
  bool empty() const override { return few_.entries().empty() && counters_.empty(); }
  uint64_t counted() const override;
  size_t memory() const override;

 private:
  struct Entry {
    uint64_t hash;
    uint64_t count;

    void absorb(const Entry& other) { count += other.count; }
  };

  void add(const Entry& entry);
  void count(const Entry& entry);
  [[gnu::noinline]] void make_dense();
  Interval count_of(uint64_t hash) const;

  HashList<Entry> few_;             // Empty once dense.
  std::vector<uint64_t> counters_;  // One row after another. Empty until then.
};

extern template void fold<Frequency>(const Feed&);

}  // namespace sketchdb
