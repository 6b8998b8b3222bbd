// Cells of one tier in memory, found by bucket and tuple. Belongs to one thread at a time.
#pragma once

#include <deque>
#include <vector>

#include "model/cell.h"

namespace sketchdb {

class CellTable {
 public:
  explicit CellTable(const CellMaker& maker) : maker_(maker) {}

  // The cell, made if it is new. The reference lasts until release().
  Cell& at(Span bucket, std::string_view tuple);

  // Merges a cell of the same tier, which is cheap when its key is new.
  void absorb(Cell cell);

  // Empties the table. The cells come in order of bucket, then tuple.
  std::vector<Cell> release();

  size_t size() const { return entries_.size(); }

  // Bytes held. Measures only the cells that were handed out since the last call.
  size_t memory();

 private:
  struct Entry {
    Cell cell;
    size_t measured = 0;
    bool touched = false;
  };
  struct Place {
    uint64_t hash = 0;
    Entry* entry = nullptr;
  };

  Place& find(Time start, std::string_view tuple);
  void insert(Place& place, Cell cell);
  Cell& touch(Entry& entry);
  void grow();

  CellMaker maker_;
  std::deque<Entry> entries_;
  std::vector<Place> index_;  // Open addressing.
  size_t vacancies_ = 0;      // Insertions left before the index grows.
  std::vector<Entry*> touched_;
  size_t memory_ = 0;
};

}  // namespace sketchdb
