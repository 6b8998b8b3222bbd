#include "query/arithmetic.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace sketchdb {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

double apply(double a, char symbol, double b) {
  switch (symbol) {
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a == 0 || b == 0 ? 0 : a * b;  // An unknown end is still finite.
    default:
      return a == 0 ? 0 : a / b;
  }
}

}  // namespace

Answer combine(const Answer& left, char symbol, const Answer& right) {
  if (left.is_null()) return left;
  if (right.is_null()) return right;
  const Interval& a = left.interval;
  Interval b = right.interval;
  if (symbol == '/' && b.value == 0)
    return Answer::null("the divisor is zero, or is estimated to be");
  Interval result{apply(a.value, symbol, b.value), kInfinity, -kInfinity};
  if (!std::isfinite(result.value)) return Answer::null("the result is too large for a double");

  // A divisor that only touches zero leaves one end open, and its sign says which.
  if (b.lower == 0) b.lower = 0.0;
  if (b.upper == 0) b.upper = -0.0;
  for (const double x : {a.lower, a.upper}) {
    for (const double y : {b.lower, b.upper}) {
      const double corner = apply(x, symbol, y);
      if (std::isnan(corner)) continue;  // Between two open ends; the other corners cover it.
      result.lower = std::min(result.lower, corner);
      result.upper = std::max(result.upper, corner);
    }
  }
  if ((symbol == '/' && b.lower < 0 && b.upper > 0) || result.lower > result.upper) {
    result.lower = -kInfinity;
    result.upper = kInfinity;
  }
  return Answer::of(result, std::max(left.bound, right.bound));
}

}  // namespace sketchdb
