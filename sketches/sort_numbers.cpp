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

// Merges [first, middle) and [middle, last). Each step waits for the one before it, so both ends
// are worked at once; neither can run out within the length of the shorter run.
void merge_runs(const int64_t* first, const int64_t* middle, const int64_t* last, int64_t* out) {
  int64_t* out_end = out + (last - first);
  ptrdiff_t left = 0;
  ptrdiff_t right = middle - first;
  ptrdiff_t left_end = right;
  ptrdiff_t right_end = last - first;
  while (ptrdiff_t steps = std::min(left_end - left, right_end - right)) {
    for (; steps > 0; --steps) {
      const int64_t a = first[left];
      const int64_t b = first[right];
      const int64_t y = first[left_end - 1];
      const int64_t z = first[right_end - 1];
      *out++ = std::min(a, b);
      *--out_end = std::max(y, z);
      left += a <= b ? 1 : 0;
      right += a > b ? 1 : 0;
      left_end -= y > z ? 1 : 0;
      right_end -= y <= z ? 1 : 0;
    }
  }
  std::copy(first + right, first + right_end, std::copy(first + left, first + left_end, out));
}

// Merged sketches leave a few ascending runs. Returns where it has sorted those to, or null if
// there are more.
const int64_t* sort_if_few_runs(int64_t* keys, size_t count, int64_t* scratch) {
  constexpr size_t kMostRuns = 16;
  std::array<size_t, kMostRuns> starts{};
  size_t runs = 1;
  for (size_t i = 1; i < count; ++i) {
    if (keys[i] >= keys[i - 1]) continue;
    if (runs == kMostRuns || 2 * runs > i + 2) return nullptr;
    starts[runs++] = i;
  }
  const auto start = [&](size_t run) { return run < runs ? starts[run] : count; };
  for (size_t width = 1; width < runs; width *= 2, std::swap(keys, scratch)) {
    for (size_t run = 0; run < runs; run += 2 * width)
      merge_runs(keys + start(run), keys + start(run + width), keys + start(run + 2 * width),
                 scratch + start(run));
  }
  return keys;
}

// A hash has no sign bit, and so is its own key.
template <typename T>
void sort_bits(std::span<T> values) {
  constexpr size_t kGuards = 4;
  const size_t count = values.size();
  const auto memory = std::make_unique_for_overwrite<int64_t[]>(kGuards + 2 * count);
  int64_t* const keys = std::fill_n(memory.get(), kGuards, INT64_MIN);
  for (size_t i = 0; i < count; ++i) keys[i] = flip(std::bit_cast<int64_t>(values[i]));
  const int64_t* sorted = sort_if_few_runs(keys, count, keys + count);
  if (sorted == nullptr) {
    if (count > kLargestBucket) deal({keys, count}, keys + count);
    finish(keys, count);
    sorted = keys;
  }
  for (size_t i = 0; i < count; ++i) values[i] = std::bit_cast<T>(flip(sorted[i]));
}

}  // namespace

void sort_numbers(std::span<double> numbers) { sort_bits(numbers); }

void sort_hashes(std::span<uint64_t> hashes) { sort_bits(hashes); }

}  // namespace sketchdb
