#include "sketches/answer.h"

#include <algorithm>
#include <array>

namespace sketchdb {

uint64_t Fraction::rank_among(uint64_t count) const {
  const __uint128_t scaled = __uint128_t{numerator} * count;
  return std::max<uint64_t>(1, static_cast<uint64_t>((scaled + denominator - 1) / denominator));
}

std::string_view bound_name(Bound bound) {
  constexpr std::array<std::string_view, 4> kNames{"exact", "certain", "95%", "none"};
  return kNames[static_cast<size_t>(bound)];
}

}  // namespace sketchdb
