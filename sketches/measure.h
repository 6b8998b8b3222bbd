// What a sketch can be asked. A measure is all that SQL and the audit know of a function, so a kind
// that answers something new defines its measure beside itself.
#pragma once

#include "sketches/answer.h"

namespace sketchdb {

struct Measure;
class Sketch;

// A decimal between 0 and 1, kept exact because doubles make 0.55 x 100 into 56 when rounded up.
struct Fraction {
  uint64_t numerator = 0;
  uint64_t denominator = 1;

  // The 1-based rank of this quantile among `count` values: ceil(q * count), at least 1.
  uint64_t rank_among(uint64_t count) const;
};

// What follows the field in a call.
enum class Operands : uint8_t { kNone, kQuantile, kKeyCount, kKey, kTwoConditions };

// A count of distinct values, or of events, is zero where there are none; a number is then NULL.
enum class Yields : uint8_t { kCount, kNumber, kRanking, kYesOrNo };

struct Question {
  const Measure* measure = nullptr;
  Fraction quantile{};
  size_t keys = 0;
  std::string key{};  // As an Item's identity.
};

// Every value of one field. Only the list that the kind reads is filled, and it ascends.
struct ExactValues {
  std::vector<double> numbers;
  std::vector<std::pair<std::string, double>> keys;  // Each with its total weight.

  double weight_of(std::string_view key) const;
};

// The items that meet one condition: all of `in`, and about `share` of `maybe`.
struct Side {
  const Sketch& in;
  const Sketch& maybe;
  double share = 0;
};

struct Measure {
  std::string_view spellings;  // Between spaces: ours, then those of other systems.
  std::string_view example;    // Of its arguments.
  Operands operands = Operands::kNone;
  Yields yields = Yields::kNumber;
  // The true answer; a ranking has none. `second` is for a second condition. A number is asked only
  // of at least one value.
  double (*exact)(const Question&, const ExactValues& first, const ExactValues& second) = nullptr;
  // Takes the place of Sketch::ask where there are two conditions.
  Answer (*compare)(const Side& first, const Side& second) = nullptr;
  // Why a field's other sketches cannot answer, if they might be expected to.
  std::string_view why_not{};

  std::string_view name() const { return spellings.substr(0, spellings.find(' ')); }
};

extern const Measure kDistinct;
extern const Measure kPercentile;
extern const Measure kTop;
extern const Measure kSum;
extern const Measure kAvg;
extern const Measure kMin;
extern const Measure kMax;

}  // namespace sketchdb
