// The key of an in-memory table.
//
// Keys vary in length from one event to the next, so library routines, which branch on length,
// mispredict about once a call. Most keys fit in 32 bytes, and those are handled as four words.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "sketches/hash.h"

namespace sketchdb {

// Text is "padded" if this many bytes from its start can be read, however short it is.
constexpr size_t kKeyPadding = 32;

// Differs from one process to the next, so that no input can be made to collide in a table.
extern const std::array<uint64_t, 4> kTableSecret;

// The first 32 bytes of a key, filled up with zeros.
struct KeyStart {
  std::array<uint64_t, 4> words;

  static KeyStart of(std::string_view key) {
    KeyStart start{};
    key.copy(reinterpret_cast<char*>(start.words.data()), kKeyPadding);
    return start;
  }

  static KeyStart of_padded(std::string_view key) {
    static constexpr std::array<uint64_t, 8> kOnesThenZeros{~0ULL, ~0ULL, ~0ULL, ~0ULL};
    const char* mask = reinterpret_cast<const char*>(kOnesThenZeros.data()) + kKeyPadding -
                       std::min(key.size(), kKeyPadding);
    const auto word = [&](size_t at) {
      return load<uint64_t>(key.data() + at) & load<uint64_t>(mask + at);
    };
    return {{word(0), word(8), word(16), word(24)}};
  }

  bool operator==(const KeyStart& other) const {
    const auto differs = [&](size_t i) { return words[i] ^ other.words[i]; };
    return (differs(0) | differs(1) | differs(2) | differs(3)) == 0;
  }
};

// Never stored.
inline uint64_t table_hash(std::string_view key, const KeyStart& start, uint64_t seed = 0) {
  if (key.size() > kKeyPadding) return xxh3(key, seed ^ kTableSecret[0]);
  const auto fold = [](uint64_t a, uint64_t b) {
    const __uint128_t product = __uint128_t{a} * b;
    return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64U);
  };
  const auto word = [&](size_t i) { return start.words[i] ^ kTableSecret[i]; };
  return fold((fold(word(0), word(1)) ^ fold(word(2), word(3))) + seed + key.size(),
              0x9e3779b97f4a7c15ULL);
}

}  // namespace sketchdb
