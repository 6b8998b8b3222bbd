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
    Place& place = find(bucket.from, tuple, start);
    if (place.entry == nullptr) [[unlikely]]
      insert(place, start, maker_.cell(bucket, tuple));
    return touch(*place.entry);
  }

  // Merges a cell of the same tier, which is cheap when its key is new.
  void absorb(Cell cell);

  // Empties the table. The cells come in order of bucket, then tuple.
  std::vector<Cell> release();

  size_t size() const { return entries_.size(); }

  // Bytes held. Measures only the cells that were handed out since the last call.
  size_t memory();

 private:
  struct Entry {
    KeyStart start;
    Cell cell;
    size_t measured = 0;
    bool touched = false;
  };
  struct Place {
    uint64_t hash = 0;
    Entry* entry = nullptr;
  };

  Place& find(Time time, std::string_view tuple, const KeyStart& start) {
    if (vacancies_ == 0) [[unlikely]]
      grow();
    const uint64_t hash = table_hash(tuple, start, static_cast<uint64_t>(time));
    const size_t mask = index_.size() - 1;
    for (size_t slot = hash & mask;; slot = (slot + 1) & mask) {
      Place& place = index_[slot];
      if (place.entry == nullptr) {
        place.hash = hash;
        return place;
      }
      if (place.hash != hash) continue;
      // A tuple's bytes say where it ends, so short ones that start alike are equal.
      const Cell& cell = place.entry->cell;
      if (cell.bucket.from == time && place.entry->start == start &&
          (tuple.size() <= kKeyPadding || cell.tuple == tuple))
        return place;
    }
  }
  Cell& touch(Entry& entry) {
    if (!entry.touched) [[unlikely]] {
      entry.touched = true;
      touched_.push_back(&entry);
    }
    return entry.cell;
  }
  void insert(Place& place, const KeyStart& start, Cell cell);
  void grow();

  CellMaker maker_;
  std::deque<Entry> entries_;
  std::vector<Place> index_;  // Open addressing.
  size_t vacancies_ = 0;      // Insertions left before the index grows.
  std::vector<Entry*> touched_;
  size_t memory_ = 0;
};

}  // namespace sketchdb
