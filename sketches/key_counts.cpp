#include "sketches/key_counts.h"

#include <utility>

#include "sketches/growth.h"

namespace sketchdb {

void KeyCounts::make_room(size_t more) {
  const size_t needed = size_ + std::max(size_, more);
  if (needed <= room_) return;
  reallocate(more > 1 ? std::max(needed, 2 * room_) : next_capacity(room_, expected_));
}

void KeyCounts::shrink_to_fit() {
  if (room_ <= 2 * size_ + 8) return;
  reallocate(size_ + 1);
  long_keys_.shrink_to_fit();
}

void KeyCounts::reallocate(size_t room) {
  auto moved = std::make_unique_for_overwrite<Entry[]>(room);
  std::ranges::copy(entries(), moved.get());
  entries_ = std::move(moved);
  room_ = room;
}

void KeyCounts::add_all(const KeyCounts& other) {
  if (size_ + other.size_ > room_) {
    combine();
    make_room(other.size_);
  }
  for (const Entry& entry : other.entries()) {
    entries_[size_] = entry;
    if (entry.size > kKeyPadding) entries_[size_].start.words[0] += long_keys_.size();
    ++size_;
  }
  long_keys_ += other.long_keys_;
}

inline bool KeyCounts::same_key(const Entry& a, const Entry& b) const {
  return a.size <= kKeyPadding ? a.size == b.size && a.start == b.start : key(a) == key(b);
}

void KeyCounts::combine() {
  constexpr uint32_t kVacant = UINT32_MAX;
  if (size_ < 2 || combined_ == size_) return;
  const size_t slots = std::bit_ceil(size_ * (size_ < 1024 ? 8 : 2));
  const auto scratch = std::make_unique_for_overwrite<uint32_t[]>(slots + size_);
  uint32_t* const index = scratch.get();
  uint32_t* const waiting = std::fill_n(index, slots, kVacant);
  Entry* const entries = entries_.get();
  const auto count = static_cast<uint32_t>(size_);

  // Whether a key is new cannot be predicted, so this pass has no branch: each slot goes to its
  // first entry, and the others wait. Nearly all that wait are repeats of that first one.
  for (uint32_t place = count; place-- > 0;) index[entries[place].hash & (slots - 1)] = place;
  size_t waiting_count = 0;
  for (uint32_t place = 0; place < count; ++place) {
    waiting[waiting_count] = place;
    waiting_count += index[entries[place].hash & (slots - 1)] != place ? 1 : 0;
  }
  for (const uint32_t place : std::span(waiting, waiting_count)) {
    Entry& next = entries[place];
    size_t slot = next.hash & (slots - 1);
    while (index[slot] != kVacant && !same_key(entries[index[slot]], next))
      slot = (slot + 1) & (slots - 1);
    if (index[slot] == kVacant) {
      index[slot] = place;
      continue;
    }
    entries[index[slot]].seen += next.seen;
    entries[index[slot]].excess += std::exchange(next.excess, 0);
  }
  keep_where_excess_over(0);
}

void KeyCounts::reduce_excess(double amount) {
  keep_where_excess_over(amount);
  for (Entry& entry : entries()) entry.excess -= amount;
}

void KeyCounts::keep_where_excess_over(double amount) {
  Entry* kept = entries_.get();
  for (const Entry& entry : entries()) {
    const bool stays = entry.excess > amount;
    *kept = entry;
    kept += stays ? 1 : 0;
  }
  combined_ = size_ = static_cast<size_t>(kept - entries_.get());
  if (long_keys_.empty()) return;
  size_t long_bytes = 0;
  for (Entry& entry : entries()) {
    if (entry.size <= kKeyPadding) continue;
    std::memmove(&long_keys_[long_bytes], &long_keys_[entry.start.words[0]], entry.size);
    entry.start.words[0] = long_bytes;
    long_bytes += entry.size;
  }
  long_keys_.resize(long_bytes);
}

}  // namespace sketchdb
