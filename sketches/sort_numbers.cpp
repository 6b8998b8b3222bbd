// A comparison sort mispredicts a branch on most steps. This one deals the numbers into about as
// many buckets as there are numbers, which leaves little for an insertion sort to do.
//
// Highway's vqsort is faster still, but loading its library (1.0.3) adds 3 ms to every command.

#include "sketches/sort_numbers.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <utility>

namespace sketchdb {
namespace {

constexpr size_t kLargestBucket = 16;
constexpr unsigned kMostBucketBits = 11;

// Between a double's bits and an integer of the same order, either way.
int64_t flip(int64_t bits) { return bits ^ (bits >> 63 & INT64_MAX); }

// Leaves each key within kLargestBucket places of its own. Each round settles at least five bits.
void deal(std::span<int64_t> keys, int64_t* scratch) {
  int64_t least = INT64_MAX;
  int64_t greatest = INT64_MIN;
  for (const int64_t key : keys) {
    least = std::min(least, key);
    greatest = std::max(greatest, key);
  }
  if (least == greatest) return;
  const auto above_least = [least](int64_t key) {
    return static_cast<uint64_t>(key) - static_cast<uint64_t>(least);
  };
  const auto width = [](uint64_t value) { return static_cast<unsigned>(std::bit_width(value)); };
  const unsigned bits = std::min(width(keys.size()), kMostBucketBits);
  const unsigned shift = width(above_least(greatest) >> bits);

  std::array<size_t, size_t{1} << kMostBucketBits> storage;
  const std::span places(storage.data(), (above_least(greatest) >> shift) + 1);
  std::ranges::fill(places, 0);
  for (const int64_t key : keys) ++places[above_least(key) >> shift];
  size_t largest = 0;
  for (size_t start = 0; size_t& place : places) {
    largest = std::max(largest, place);
    start += std::exchange(place, start);
  }
  for (const int64_t key : keys) scratch[places[above_least(key) >> shift]++] = key;
  std::copy_n(scratch, keys.size(), keys.data());
  if (largest <= kLargestBucket) return;
  for (size_t start = 0; const size_t end : places) {
    if (end - start > kLargestBucket) deal(keys.subspan(start, end - start), scratch);
    start = end;
  }
}

// An insertion sort that holds the three greatest keys so far, and so rarely has to branch.
// The four places before `keys` hold the least integer.
void finish(int64_t* keys, size_t count) {
  int64_t first = INT64_MIN;
  int64_t second = INT64_MIN;
  int64_t third = INT64_MIN;
  const auto keep_greater = [](int64_t& held, int64_t key) {
    const int64_t swap = (held ^ key) & -static_cast<int64_t>(key > held);
    held ^= swap;
    return key ^ swap;
  };
  for (int64_t* at = keys; at != keys + count; ++at) {
    const int64_t key = keep_greater(third, keep_greater(second, keep_greater(first, *at)));
    int64_t* place = at - 3;
    for (; place[-1] > key; --place) place[0] = place[-1];
    *place = key;
  }
  std::ranges::copy(std::array{third, second, first}, keys + count - 3);
}

// A hash has no sign bit, and so is its own key.
template <typename T>
void sort_bits(std::span<T> values) {
  constexpr size_t kGuards = 4;
  const size_t count = values.size();
  const auto memory = std::make_unique_for_overwrite<int64_t[]>(kGuards + 2 * count);
  int64_t* const keys = std::fill_n(memory.get(), kGuards, INT64_MIN);
  for (size_t i = 0; i < count; ++i) keys[i] = flip(std::bit_cast<int64_t>(values[i]));
  if (count > kLargestBucket) deal({keys, count}, keys + count);
  finish(keys, count);
  for (size_t i = 0; i < count; ++i) values[i] = std::bit_cast<T>(flip(keys[i]));
}

}  // namespace

void sort_numbers(std::span<double> numbers) { sort_bits(numbers); }

void sort_hashes(std::span<uint64_t> hashes) { sort_bits(hashes); }

}  // namespace sketchdb
