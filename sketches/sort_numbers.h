#pragma once

#include <cstdint>
#include <span>

namespace sketchdb {

// Sorts numbers, none of them NaN, into the same bits on every machine: -0 comes before 0.
void sort_numbers(std::span<double> numbers);

// All are under 2^63.
void sort_hashes(std::span<uint64_t> hashes);

}  // namespace sketchdb
