// What a sketch can be asked, and the value and bounds that it gives back.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sketchdb {

enum class Measure : uint8_t { kDistinct, kPercentile, kTop, kSum, kAvg, kMin, kMax };

// A decimal between 0 and 1, kept exact because doubles make 0.55 x 100 into 56 when rounded up.
struct Fraction {
  uint64_t numerator = 0;
  uint64_t denominator = 1;

  // The 1-based rank of this quantile among `count` values: ceil(q * count), at least 1.
  uint64_t rank_among(uint64_t count) const;
};

struct Question {
  Measure measure = Measure::kDistinct;
  Fraction quantile;  // For kPercentile.
  size_t keys = 0;    // For kTop.
};

// How sure an interval is, from the strongest claim to the weakest.
enum class Bound : uint8_t { kExact, kCertain, k95, kNone };

std::string_view bound_name(Bound bound);

// An end that is not known is infinite.
struct Interval {
  double value = 0;
  double lower = 0;
  double upper = 0;

  static Interval exactly(double value) { return {value, value, value}; }
  bool holds(double truth) const { return lower <= truth && truth <= upper; }
};

struct RankedKey {
  std::string key;
  Interval weight;
};

struct Ranking {
  std::vector<RankedKey> keys;  // Heaviest first.
  double unlisted_upper = 0;    // No key outside the list weighs more.
};

struct Answer {
  Interval interval;
  Bound bound = Bound::kExact;
  std::optional<Ranking> ranking;  // Takes the interval's place for kTop.
  std::string reason;              // Set when the answer is NULL.

  static Answer of(Interval interval, Bound bound) { return {interval, bound, {}, {}}; }
  static Answer null(std::string reason) { return {{}, Bound::kNone, {}, std::move(reason)}; }
  bool is_null() const { return !reason.empty(); }
};

}  // namespace sketchdb
