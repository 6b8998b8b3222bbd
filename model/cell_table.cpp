#include "model/cell_table.h"

#include <algorithm>
#include <utility>

namespace sketchdb {

// The newest cell is the busiest, so it takes its own slot and moves the older one along.
void CellTable::index(Place place) {
  size_t slot = place.hash & mask_;
  std::swap(place, index_[slot]);
  if (place.entry == nullptr) return;
  while (index_[slot].entry != nullptr) slot = (slot + 1) & mask_;
  index_[slot] = place;
}

CellTable::Entry& CellTable::insert(uint64_t hash, const KeyStart& start, Cell cell) {
  if (entries_.size() * 2 > mask_) {
    mask_ = 2 * mask_ + 1;
    for (const Place& place : std::exchange(index_, std::vector<Place>(mask_ + 1))) {
      if (place.entry != nullptr) index(place);
    }
  }
  index({hash, &entries_.emplace_back(Entry{start, std::move(cell)})});
  return entries_.back();
}

void CellTable::absorb(Cell cell) {
  const KeyStart start = KeyStart::of(cell.tuple);
  const uint64_t hash = table_hash(cell.tuple, start, static_cast<uint64_t>(cell.bucket.from));
  if (Entry* entry = find(hash, cell.bucket.from, cell.tuple, start))
    return touch(*entry).merge(cell);
  touch(insert(hash, start, std::move(cell)));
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

void CellTable::trim_idle() {
  constexpr uint64_t kWorthTrimming = 32;
  std::vector<Entry*> idle = std::exchange(touched_before_, touched_);
  for (Entry* entry : idle) {
    if (entry->touched || entry->cell.events < entry->events_when_trimmed + kWorthTrimming)
      continue;
    entry->events_when_trimmed = entry->cell.events;
    touch(*entry).trim();
  }
  memory();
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
