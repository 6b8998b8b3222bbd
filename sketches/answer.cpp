#include "sketches/answer.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace sketchdb {

std::string_view bound_name(Bound bound) {
  constexpr std::array kNames{"exact", "certain", "one-sided", "99%", "95%", "none"};
  return kNames[static_cast<size_t>(bound)];
}

double miss_rate(Bound bound) {
  return bound == Bound::k95 ? 0.05 : bound == Bound::k99 ? 0.01 : 0;
}

Interval count_between(const Interval& sure, const Interval& all, double share) {
  return {sure.value + std::round(share * std::max(0.0, all.value - sure.value)), sure.lower,
          std::max(sure.upper, all.upper)};
}

}  // namespace sketchdb
