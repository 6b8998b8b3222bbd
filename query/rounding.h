// Numbers as text.
#pragma once

#include <string>

#include "sketches/answer.h"

namespace sketchdb {

// The shortest text that reads back as the same double. Empty for an end that is not known.
std::string all_digits(double value);

// "true" for 1 and "false" for 0. Empty for an end that is not known.
std::string yes_or_no(double value);

struct Rounded {
  std::string value;
  std::string lower;  // Both ends are empty where they are not known.
  std::string upper;
};

// The value to the digits that its error allows, and the ends rounded outward.
Rounded round_to_error(const Interval& interval, bool whole, std::string_view unit);

// With thousands separators, and at most six significant digits after the point.
std::string readable(double value, std::string_view unit);

}  // namespace sketchdb
