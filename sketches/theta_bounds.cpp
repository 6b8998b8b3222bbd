#include "sketches/theta_bounds.h"

#include <algorithm>
#include <cmath>

namespace sketchdb {
namespace {

constexpr double kTail = 0.025;

// The chance of keeping at most `kept` of `size` items. Both tails are summed relative to the term
// at `kept`, which needs no factorial and loses no digits however large the size is.
double chance_of_at_most(double kept, double size, double rate) {
  constexpr double kNegligible = 1e-7;
  const double odds = rate / (1 - rate);
  const auto matters = [](double term, double sum) {
    return term > kNegligible * sum && sum < 1 / kNegligible;
  };
  double lower = 1;
  for (double i = kept, term = 1; i > 0 && matters(term, lower); --i)
    lower += term *= i / ((size - i + 1) * odds);
  double upper = 0;
  for (double i = kept, term = 1; i < size && matters(term, upper); ++i)
    upper += term *= (size - i) * odds / (i + 1);
  return lower / (lower + upper);
}

// Narrows two sizes, at which `holds` is true and false, until they are next to each other or
// their distance no longer shows.
template <typename Test>
void bisect(double& inside, double& outside, Test holds) {
  const double enough = std::max(1.0, std::abs(outside - inside) / 4096);
  while (std::abs(outside - inside) > enough) {
    const double middle = std::floor((inside + outside) / 2);
    (holds(middle) ? inside : outside) = middle;
  }
}

}  // namespace

Interval size_from_sample(size_t sampled, double rate) {
  const auto kept = static_cast<double>(sampled);
  if (rate >= 1) return Interval::exactly(kept);
  const double estimate = std::round(kept / rate);
  const double reach = std::ceil((3 * std::sqrt(kept * (1 - rate)) + 6) / rate);

  double inside = estimate;
  double too_many = estimate + reach;
  bisect(inside, too_many,
         [&](double size) { return chance_of_at_most(kept, size, rate) > kTail; });
  inside = estimate;
  double too_few = std::max(kept - 1, estimate - reach);
  bisect(inside, too_few,
         [&](double size) { return 1 - chance_of_at_most(kept - 1, size, rate) > kTail; });
  return {estimate, std::min(estimate, too_few + 1), too_many - 1};
}

}  // namespace sketchdb
