// The heaviest keys: Space-Saving with certain bounds for each key, stored as Apache DataSketches'
// frequent-items image.
//
// A key's true weight lies between what was seen while it was listed and `floor + excess`. An
// unlisted key's is at most the floor, which never passes total / (k + 1). In this form a merge
// only adds: a key absent from one side gains that side's floor by itself.
#pragma once

#include "sketches/fold.h"
#include "sketches/key_counts.h"

namespace sketchdb {

class TopK final : public Sketch {
 public:
  static constexpr Reads kReads = Reads::kText;
  static constexpr bool kTakesWeight = true;

  explicit TopK(const SketchParams& params)
      : k_(static_cast<size_t>(params.size)), counts_(params.expected) {}

  void add(const Item& item, double weight) override;
  void merge(const Sketch& other) override;
  [[gnu::noinline]] void trim() override;
  void write(ByteWriter& out) const override;
  void read(ByteReader& in) override;
  void export_to(ByteWriter& out) const override;
  void import_from(ByteReader& in) override;
  Answer ask(const Question& question, const Sketch& maybe, double share) const override;
  bool empty() const override { return !used_; }
  size_t memory() const override;

 private:
  using Entry = KeyCounts::Entry;

  [[gnu::noinline]] void make_room();
  void write_image(ByteWriter& out) const;
  // Drops all but at most k keys.
  void purge();
  // Whether every weight so far is a whole number that doubles add exactly.
  bool whole() const { return !fractional_ && total_ + debt_ < 0x1p53; }

  size_t k_;
  bool used_ = false;
  bool fractional_ = false;
  double total_ = 0;  // Of the positive weights.
  double debt_ = 0;   // Of the negative ones, any of which may belong to any key.
  double floor_ = 0;
  KeyCounts counts_;
};

extern template void fold<TopK>(const Feed&);

}  // namespace sketchdb
