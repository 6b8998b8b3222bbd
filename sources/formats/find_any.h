// Searching the short, padded values of a line. A library call, or a loop over bytes, costs more in
// set-up and mispredicted branches than these take in all.
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <string_view>

#include "sketches/bytes.h"

namespace sketchdb {

using SixteenBytes = unsigned char __attribute__((vector_size(16)));

// Bit i is set if byte i of a comparison's result is.
inline uint32_t bits_of(auto comparison) {
#ifdef __SSE2__
  return static_cast<uint32_t>(_mm_movemask_epi8(std::bit_cast<__m128i>(comparison)));
#else
  const auto halves = std::bit_cast<std::array<uint64_t, 2> >(comparison);
  const auto gather = [](uint64_t half) {
    return (half & 0x8040201008040201U) * 0x0101010101010101U >> 56U;
  };
  return static_cast<uint32_t>(gather(halves[0]) | gather(halves[1]) << 8U);
#endif
}

// The place of the first byte that `test` picks out of a vector of them, or else the size.
// Reads up to 32 bytes past the end.
template <typename Test>
inline size_t find_where(std::string_view text, Test test) {
  if (text.empty()) return 0;
  for (size_t at = 0;; at += 32) {
    const uint32_t found = bits_of(test(load<SixteenBytes>(text.data() + at))) |
                           bits_of(test(load<SixteenBytes>(text.data() + at + 16))) << 16U;
    if ((found != 0) | (at + 32 >= text.size())) {
      return std::min(at + static_cast<size_t>(std::countr_zero(found | uint64_t{1} << 32U)),
                      text.size());
    }
  }
}

template <char... kWanted>
inline size_t find_any(std::string_view text) {
  return find_where(text, [](SixteenBytes bytes) { return ((bytes == kWanted) | ...); });
}

template <char... kStops>
inline std::string_view before_any(std::string_view text) {
  return {text.data(), find_any<kStops...>(text)};
}

}  // namespace sketchdb
