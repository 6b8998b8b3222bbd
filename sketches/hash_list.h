// The form of a large sketch while it has few keys: a list of their hashes. Adding only appends,
// and repeats are combined a few hundred at a time.
#pragma once

#include <span>
#include <vector>

#include "sketches/growth.h"
#include "sketches/keys.h"

namespace sketchdb {

// An Entry has a 64-bit `hash`, and `absorb`s a later one with the same.
template <typename Entry>
class HashList {
 public:
  HashList(size_t most, size_t expected) : most_(most), expected_(expected) {}

  // Returns false, without adding, once it is found to hold more than `most` keys.
  bool add(const Entry& entry) {
    if (entries_.size() == entries_.capacity() && !make_room()) [[unlikely]]
      return false;
    entries_.push_back(entry);
    return true;
  }

  // Leaves each key once, and returns whether there are at most `most`.
  bool trim() {
    combine();
    if (entries_.capacity() > 2 * entries_.size() + 8) entries_.shrink_to_fit();
    return entries_.size() <= most_;
  }

  std::vector<Entry> release() { return std::move(entries_); }
  std::span<const Entry> entries() const { return entries_; }
  size_t most() const { return most_; }
  size_t memory() const { return entries_.capacity() * sizeof(Entry); }

 private:
  [[gnu::noinline]] bool make_room() {
    constexpr size_t kWorthCombining = 512;
    if (entries_.size() >= kWorthCombining) {
      combine();
      if (entries_.size() > most_) return false;
    }
    if (2 * entries_.size() >= entries_.capacity())
      entries_.reserve(next_capacity(entries_.capacity(), expected_));
    return true;
  }

  void combine() {
    if (entries_.size() < 2 || entries_.size() == combined_) return;
    std::vector<uint32_t> places(std::bit_ceil(entries_.size() * 4));  // From 1.
    const int shift = std::countl_zero(places.size() - 1);
    uint32_t kept = 0;
    for (const Entry& entry : entries_) {
      // Stored hashes may have been chosen to collide.
      size_t slot = entry.hash * (kTableSecret[0] | 1U) >> shift;
      while (places[slot] != 0 && entries_[places[slot] - 1].hash != entry.hash)
        slot = (slot + 1) & (places.size() - 1);
      if (places[slot] != 0) {
        entries_[places[slot] - 1].absorb(entry);
      } else {
        entries_[kept] = entry;
        places[slot] = ++kept;
      }
    }
    entries_.resize(kept);
    combined_ = kept;
  }

  size_t most_;
  size_t expected_;
  size_t combined_ = 0;  // Entries are only appended, so at this size there is no repeat.
  std::vector<Entry> entries_;
};

}  // namespace sketchdb
