// The heaviest keys: Space-Saving with certain bounds for each key, stored as Apache DataSketches'
// frequent-items image.
//
// A key's true weight lies between what was seen while it was listed and `floor + excess`. An
// unlisted key's is at most the floor, which never passes total / (k + 1). In this form a merge
// only adds: a key absent from one side gains that side's floor by itself.
#pragma once

#include <string>
#include <vector>

#include "sketches/sketch.h"

namespace sketchdb {

class TopK final : public Sketch {
 public:
  explicit TopK(const SketchParams& params) : k_(static_cast<size_t>(params.size)) {}

  void add(const Item& item, double weight) override;
  void merge(const Sketch& other) override;
  void trim() override;
  void write(ByteWriter& out) const override;
  void read(ByteReader& in) override;
  Answer ask(const Question& question, const Sketch& maybe, double share) const override;
  bool empty() const override { return !used_; }
  size_t memory() const override;

 private:
  struct Entry {
    uint64_t key_start;
    uint32_t key_size;
    uint32_t hash;
    double seen;
    double excess;
  };

  std::string_view key(const Entry& entry) const {
    return {keys_.data() + entry.key_start, entry.key_size};
  }
  // The key's entry, which starts at zero if it is new.
  Entry& entry(std::string_view key, uint32_t hash);
  Entry& append(std::string_view key, uint32_t hash);
  void rebuild_index();
  // Whether every weight so far is a whole number that doubles add exactly.
  bool whole() const { return !fractional_ && total_ + debt_ < 0x1p53; }

  size_t k_;
  bool used_ = false;
  bool fractional_ = false;
  double total_ = 0;  // Of the positive weights.
  double debt_ = 0;   // Of the negative ones, any of which may belong to any key.
  double floor_ = 0;
  std::vector<Entry> entries_;
  std::string keys_;
  std::vector<uint32_t> index_;  // Open addressing: one more than the entry's place, or 0.
};

}  // namespace sketchdb
