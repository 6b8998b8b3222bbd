// From a HyperLogLog's state to a count and its 95% interval.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "sketches/answer.h"

namespace sketchdb {

constexpr uint8_t kLargestRegister = 63;

// How many registers hold each value.
using RegisterCensus = std::array<uint32_t, kLargestRegister + 1>;
RegisterCensus take_census(std::span<const uint8_t> registers);

Interval estimate_from_coupons(size_t distinct_coupons);
Interval estimate_from_registers(std::span<const uint8_t> registers);

}  // namespace sketchdb
