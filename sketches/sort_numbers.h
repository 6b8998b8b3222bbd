#pragma once

#include <span>

namespace sketchdb {

// Sorts numbers, none of them NaN, into the same bits on every machine: -0 comes before 0.
void sort_numbers(std::span<double> numbers);

}  // namespace sketchdb
