// The value and bounds that a sketch gives back.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sketchdb {

// How sure an interval is, from the strongest claim to the weakest.
enum class Bound : uint8_t { kExact, kCertain, kOneSided, k99, k95, kNone };

std::string_view bound_name(Bound bound);
// The share of its intervals that may miss.
double miss_rate(Bound bound);

// An end that is not known is infinite.
struct Interval {
  double value = 0;
  double lower = 0;
  double upper = 0;

  static Interval exactly(double value) { return {value, value, value}; }
  bool holds(double truth) const { return lower <= truth && truth <= upper; }
};

// A count that can only grow with more items: from that of the `sure` ones to that of `all`, and
// expected `share` of the way.
Interval count_between(const Interval& sure, const Interval& all, double share);

struct RankedKey {
  std::string key;
  Interval weight;
};

struct Ranking {
  std::vector<RankedKey> keys;  // Heaviest first.
  double unlisted_upper = 0;    // No key outside the list weighs more.
};

struct Answer {
  Interval interval;  // Yes is 1 and no is 0.
  Bound bound = Bound::kExact;
  std::optional<Ranking> ranking;               // Takes the interval's place for a list of keys.
  std::string reason;                           // Set when the answer is NULL.
  std::optional<double> false_positive_rate{};  // Of a one-sided yes, where it is known.

  static Answer of(Interval interval, Bound bound) { return {interval, bound, {}, {}}; }
  static Answer null(std::string reason) { return {{}, Bound::kNone, {}, std::move(reason)}; }
  bool is_null() const { return !reason.empty(); }
};

}  // namespace sketchdb
