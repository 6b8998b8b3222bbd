// Keys with two sums each, in order of arrival: the working memory of top-k.
//
// Adding only appends. Repeats are combined a few hundred at a time, through a table that is then
// in the first-level cache; a table for each cell would miss it on every event.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "sketches/keys.h"

namespace sketchdb {

class KeyCounts {
 public:
  struct Entry {
    KeyStart start;  // Of a longer key, only the first word counts: its place in `long_keys_`.
    uint32_t size;
    uint32_t hash;
    double seen;
    double excess;
  };

  // Makes room for about `expected` keys once there is one.
  explicit KeyCounts(size_t expected = 0) : expected_(expected) {}

  bool full() const { return size_ == room_; }
  // Grows until it is at most half full and has room for `more`.
  void make_room(size_t more);

  void shrink_to_fit();

  // There is room.
  void add(std::string_view key, const KeyStart& start, double seen, double excess) {
    const auto hash = static_cast<uint32_t>(table_hash(key, start));
    Entry& entry =
        entries_[size_++] = {start, static_cast<uint32_t>(key.size()), hash, seen, excess};
    if (key.size() <= kKeyPadding) return;
    entry.start.words[0] = long_keys_.size();
    long_keys_ += key;
  }
  void add_all(const KeyCounts& other);

  // Leaves each key once, at its first place.
  void combine();

  // Takes `amount` from each excess, and drops the keys that have none left. Call combine() first.
  void reduce_excess(double amount);

  std::string_view key(const Entry& entry) const {
    if (entry.size > kKeyPadding) return {long_keys_.data() + entry.start.words[0], entry.size};
    return {reinterpret_cast<const char*>(entry.start.words.data()), entry.size};
  }
  std::span<Entry> entries() { return {entries_.get(), size_}; }
  std::span<const Entry> entries() const { return {entries_.get(), size_}; }
  size_t size() const { return size_; }
  size_t memory() const { return room_ * sizeof(Entry) + long_keys_.capacity(); }

 private:
  void reallocate(size_t room);
  bool same_key(const Entry& a, const Entry& b) const;
  void keep_where_excess_over(double amount);

  std::unique_ptr<Entry[]> entries_;
  size_t size_ = 0;
  size_t room_ = 0;
  size_t combined_ = 0;  // No key repeats among this many first entries.
  size_t expected_;
  std::string long_keys_;
};

}  // namespace sketchdb
