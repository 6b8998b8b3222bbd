// MurmurHash3 for values that meet other systems' sketches; xxHash for everything else.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "sketches/bytes.h"

namespace sketchdb {

constexpr uint64_t kDataSketchesSeed = 9001;

struct Hash128 {
  uint64_t h1;
  uint64_t h2;
};

// XXH3, 64 bits.
uint64_t xxh3(std::string_view bytes, uint64_t seed = 0);

// MurmurHash3's finaliser: a bijection in which every input bit moves every output bit.
constexpr uint64_t scramble(uint64_t x) {
  x = (x ^ (x >> 33U)) * 0xff51afd7ed558ccdULL;
  x = (x ^ (x >> 33U)) * 0xc4ceb9fe1a85ec53ULL;
  return x ^ (x >> 33U);
}

// Up to 8 bytes as a zero-filled word. Overlapping loads avoid a branch on each length.
inline uint64_t load_short(const char* bytes, size_t size) {
  if (size >= 4) {
    return load<uint32_t>(bytes) | uint64_t{load<uint32_t>(bytes + size - 4)} << (8 * (size - 4));
  }
  if (size == 0) return 0;
  const auto at = [&](size_t i) { return uint64_t{load<uint8_t>(bytes + i)} << (8 * i); };
  return at(0) | at(size / 2) | at(size - 1);
}

// MurmurHash3_x64_128 with a 64-bit seed, as Apache DataSketches has it.
inline Hash128 murmur3(std::string_view bytes, uint64_t seed) {
  constexpr uint64_t kA = 0x87c37b91114253d5ULL;
  constexpr uint64_t kB = 0x4cf5ad432745937fULL;
  const auto first = [](uint64_t x) { return std::rotl(x * kA, 31) * kB; };
  const auto second = [](uint64_t y) { return std::rotl(y * kB, 33) * kA; };

  uint64_t h1 = seed;
  uint64_t h2 = seed;
  const char* at = bytes.data();
  size_t left = bytes.size();
  for (; left >= 16; at += 16, left -= 16) {
    h1 = 5 * (std::rotl(h1 ^ first(load<uint64_t>(at)), 27) + h2) + 0x52dce729;
    h2 = 5 * (std::rotl(h2 ^ second(load<uint64_t>(at + 8)), 31) + h1) + 0x38495ab5;
  }
  if (left > 8) {
    h1 ^= first(load<uint64_t>(at));
    h2 ^= second(load<uint64_t>(at + left - 8) >> (8 * (16 - left)));
  } else {
    h1 ^= first(load_short(at, left));
  }
  h1 ^= bytes.size();
  h2 ^= bytes.size();
  h1 += h2;
  h2 += h1;
  h1 = scramble(h1);
  h2 = scramble(h2);
  h1 += h2;
  return {h1, h2 + h1};
}

}  // namespace sketchdb
