#include "model/cell_table.h"

#include <algorithm>
#include <utility>

namespace sketchdb {

void CellTable::grow() {
  const std::vector<Place> old =
      std::exchange(index_, std::vector<Place>(std::max<size_t>(256, index_.size() * 2)));
  const size_t mask = index_.size() - 1;
  for (const Place& place : old) {
    if (place.entry == nullptr) continue;
    size_t slot = place.hash & mask;
    while (index_[slot].entry != nullptr) slot = (slot + 1) & mask;
    index_[slot] = place;
  }
  vacancies_ = index_.size() / 4 - entries_.size();
}

void CellTable::insert(Place& place, const KeyStart& start, Cell cell) {
  place.entry = &entries_.emplace_back(Entry{start, std::move(cell)});
  --vacancies_;
}

void CellTable::absorb(Cell cell) {
  const KeyStart start = KeyStart::of(cell.tuple);
  Place& place = find(cell.bucket.from, cell.tuple, start);
  if (place.entry == nullptr) {
    insert(place, start, std::move(cell));
  } else {
    place.entry->cell.merge(cell);
  }
  touch(*place.entry);
}

std::vector<Cell> CellTable::release() {
  std::vector<Cell> cells;
  cells.reserve(entries_.size());
  for (; !entries_.empty(); entries_.pop_front()) cells.push_back(std::move(entries_.front().cell));
  *this = CellTable(maker_);
  std::sort(cells.begin(), cells.end(), [](const Cell& a, const Cell& b) {
    return std::tie(a.bucket.from, a.tuple) < std::tie(b.bucket.from, b.tuple);
  });
  return cells;
}

size_t CellTable::memory() {
  for (Entry* entry : touched_) {
    memory_ -= entry->measured;
    entry->measured = entry->cell.memory();
    memory_ += entry->measured;
    entry->touched = false;
  }
  touched_.clear();
  return memory_ + index_.size() * sizeof(Place);
}

}  // namespace sketchdb
