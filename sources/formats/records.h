// The wanted values of a run of lines. Each later step takes a whole run in one tight loop.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "model/arena.h"

namespace sketchdb {

class Records {
 public:
  static constexpr size_t kMost = 256;

  explicit Records(size_t keys) : width_(keys), values_(kMost * width_) {}

  size_t size() const { return size_; }
  bool full() const { return size_ == kMost; }
  std::string_view line(size_t row) const { return lines_[row]; }
  size_t width() const { return width_; }
  // One for each key: valid UTF-8 and padded, or kStructured, or empty where the line lacks it.
  // The next row's follow.
  const std::string_view* values(size_t row) const { return values_.data() + row * width_; }

  // The next row's values, to fill before add().
  std::string_view* next_values() { return values_.data() + size_ * width_; }
  void add(std::string_view line) { lines_[size_++] = line; }
  void clear() {
    const size_t used = std::min(size_ + 1, kMost) * width_;
    if (used > 0)
      std::memset(static_cast<void*>(values_.data()), 0, used * sizeof(std::string_view));
    size_ = 0;
    arena_.clear();
  }
  // For values that are not in the lines as they stand.
  Arena& arena() { return arena_; }

 private:
  size_t width_;
  size_t size_ = 0;
  std::vector<std::string_view> values_;
  std::array<std::string_view, kMost> lines_;
  Arena arena_;
};

}  // namespace sketchdb
