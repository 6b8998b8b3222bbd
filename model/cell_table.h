// Cells of one tier in memory, found by bucket and tuple. Belongs to one thread at a time.
#pragma once

#include <deque>
#include <vector>

#include "model/cell.h"
#include "sketches/keys.h"

namespace sketchdb {

class CellTable {
 public:
  explicit CellTable(const CellMaker& maker) : maker_(maker) {}

  // The cell, made if it is new. The reference lasts until release().
  Cell& at(Span bucket, std::string_view tuple, const KeyStart& start) {
    const uint64_t hash = table_hash(tuple, start, static_cast<uint64_t>(bucket.from));
    Entry* entry = find(hash, bucket.from, tuple, start);
    return touch(entry != nullptr ? *entry : insert(hash, start, maker_.cell(bucket, tuple)));
  }

  // Merges a cell of the same tier, which is cheap when its key is new.
  void absorb(Cell cell);

  // Empties the table. The cells come in order of bucket, then tuple.
  std::vector<Cell> release();

  size_t size() const { return entries_.size(); }

  // Trims the busy cells that have had nothing since the last call. Their minute is usually over,
  // and this way they give their memory back while it is still in the cache.
  void trim_idle();

  // Bytes held. Measures only the cells that were handed out since the last call.
  size_t memory();

 private:
  struct Entry {
    KeyStart start;
    Cell cell;
    size_t measured = 0;
    uint64_t events_when_trimmed = 0;
    bool touched = false;
  };
  struct Place {
    uint64_t hash = 0;
    Entry* entry = nullptr;
  };

  Entry* find(uint64_t hash, Time time, std::string_view tuple, const KeyStart& start) const {
    for (size_t slot = hash & mask_;; slot = (slot + 1) & mask_) {
      Entry* entry = index_[slot].entry;
      if (entry == nullptr) return nullptr;
      // A tuple's bytes say where it ends, so short ones that start alike are equal.
      if (index_[slot].hash == hash && entry->cell.bucket.from == time && entry->start == start &&
          (tuple.size() <= kKeyPadding || entry->cell.tuple == tuple)) [[likely]]
        return entry;
    }
  }
  Cell& touch(Entry& entry) {
    if (!entry.touched) [[unlikely]] {
      entry.touched = true;
      touched_.push_back(&entry);
    }
    return entry.cell;
  }
  Entry& insert(uint64_t hash, const KeyStart& start, Cell cell);
  void index(Place place);

  CellMaker maker_;
  std::deque<Entry> entries_;
  size_t mask_ = 4095;
  std::vector<Place> index_{mask_ + 1};  // Open addressing.
  std::vector<Entry*> touched_;
  std::vector<Entry*> touched_before_;
  size_t memory_ = 0;
};

}  // namespace sketchdb
