// How a sketch's arrays grow. Most cells hold at most some hundreds of events, so doubling from one
// would spend more time moving small arrays than filling them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

namespace sketchdb {

// A power of two. `expected` is how many items similar sketches have held, or zero.
constexpr size_t next_capacity(size_t capacity, size_t expected) {
  constexpr size_t kLongestLeap = 512;
  const size_t leap =
      std::min(std::max({size_t{2}, (expected == 0 ? 8 : 2) * capacity, expected}), kLongestLeap);
  return std::bit_ceil(std::max(leap, 2 * capacity));
}

}  // namespace sketchdb
