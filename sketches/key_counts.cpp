#include "sketches/key_counts.h"

#include <vector>

#include "sketches/growth.h"

namespace sketchdb {

void KeyCounts::make_room(size_t more) {
  const size_t needed = size_ + std::max(size_, more);
  if (needed <= room_) return;
  room_ = more > 1 ? std::max(needed, 2 * room_) : next_capacity(room_, expected_);
  auto larger = std::make_unique_for_overwrite<Entry[]>(room_);
  std::ranges::copy(entries(), larger.get());
  entries_ = std::move(larger);
}

void KeyCounts::add_all(const KeyCounts& other) {
  if (size_ + other.size_ > room_) {
    combine();
    make_room(other.size_);
  }
  for (const Entry& entry : other.entries()) {
    entries_[size_] = entry;
    entries_[size_++].long_key_at += long_keys_.size();
  }
  long_keys_ += other.long_keys_;
}

void KeyCounts::combine() {
  constexpr uint32_t kVacant = UINT32_MAX;
  if (size_ < 2 || combined_ == size_) return;
  std::vector<uint32_t> index(std::bit_ceil(size_ * (size_ < 1024 ? 8 : 2)), kVacant);
  const size_t mask = index.size() - 1;
  Entry* const entries = entries_.get();

  // Half the keys of a small cell are new, which no branch predicts. So each is written as a spare
  // entry with nothing in it, and arithmetic decides whether it or an earlier one gets the sums.
  uint32_t spare = 0;
  for (const Entry& next : this->entries()) {
    const double seen = next.seen;
    const double excess = next.excess;
    std::memmove(&entries[spare], &next, offsetof(Entry, seen));
    entries[spare].seen = entries[spare].excess = 0;
    for (size_t slot = next.hash & mask;; slot = (slot + 1) & mask) {
      const uint32_t place = std::min(index[slot], spare);
      Entry& first = entries[place];
      if (first.size != next.size || first.start != next.start ||
          (next.size > kKeyPadding && key(first) != key(next))) [[unlikely]]
        continue;
      index[slot] = place;
      first.seen += seen;
      first.excess += excess;
      spare += place == spare ? 1 : 0;
      break;
    }
  }
  keep_first(spare);
}

void KeyCounts::reduce_excess(double amount) {
  size_t kept = 0;
  for (const Entry& entry : entries()) {
    const bool stays = entry.excess > amount;
    entries_[kept] = entry;
    kept += stays ? 1 : 0;
  }
  keep_first(kept);
  for (Entry& entry : entries()) entry.excess -= amount;
}

void KeyCounts::keep_first(size_t count) {
  combined_ = size_ = count;
  if (long_keys_.empty()) return;
  size_t long_bytes = 0;
  for (Entry& entry : entries()) {
    if (entry.size <= kKeyPadding) continue;
    std::memmove(&long_keys_[long_bytes], &long_keys_[entry.long_key_at], entry.size);
    entry.long_key_at = long_bytes;
    long_bytes += entry.size;
  }
  long_keys_.resize(long_bytes);
}

}  // namespace sketchdb
