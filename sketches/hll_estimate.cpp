// The estimator is the improved raw one of Ertl, "New cardinality estimation algorithms for
// HyperLogLog sketches" (2017). One formula covers every count, so there is no seam to correct.
// Its term for saturated registers is left out: reaching 63 takes some 2^62 items a register.

#include "sketches/hll_estimate.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sketches/count_bytes.h"

namespace sketchdb {
namespace {

constexpr double kZ95 = 1.959964;

// What the untouched registers, a share x of all, add to the harmonic sum.
double sigma(double x) {
  double sum = x;
  double weight = 1;
  for (double before = -1; sum != before; weight *= 2) {
    before = sum;
    x *= x;
    sum += x * weight;
  }
  return sum;
}

// What one register says about the logarithm of `load`, the number of items per register.
double fisher_information(double load) {
  double information = 0;
  double below = 0;
  double slope_below = 0;
  for (double rate = load; rate > 1e-9; rate /= 2) {
    const double at_most = std::exp(-rate);
    const double slope = -rate * at_most;
    if (at_most > below) information += std::pow(slope - slope_below, 2) / (at_most - below);
    below = at_most;
    slope_below = slope;
  }
  return information;
}

double poisson_quantile(double mean, double probability) {
  double term = std::exp(-mean);
  double count = 0;
  for (double sum = term; sum < probability; sum += term) term *= mean / ++count;
  return count;
}

}  // namespace

RegisterCensus take_census(std::span<const uint8_t> registers) {
  const std::string_view bytes(reinterpret_cast<const char*>(registers.data()), registers.size());
  RegisterCensus census{};
  size_t counted = 0;
  for (uint8_t value = 0; value <= kLargestRegister && counted < registers.size(); ++value) {
    census[value] = static_cast<uint32_t>(count_bytes(bytes, static_cast<char>(value)));
    counted += census[value];
  }
  return census;
}

Interval estimate_from_coupons(size_t distinct_coupons) {
  // Two items share a coupon once in 3 x 2^26 pairs; each such pair hides one item.
  const auto seen = static_cast<double>(distinct_coupons);
  const double hidden = seen * seen / (6 * 0x1p26);
  const double fewest = poisson_quantile(hidden, 0.025);
  // A lower end that cannot miss leaves all of the 5% to the upper one.
  return {seen + poisson_quantile(hidden, 0.5), seen + fewest,
          seen + poisson_quantile(hidden, fewest == 0 ? 0.95 : 0.975)};
}

Interval estimate_from_registers(std::span<const uint8_t> registers) {
  const RegisterCensus census = take_census(registers);
  if (census[0] == registers.size()) return {};
  const auto m = static_cast<double>(registers.size());
  double harmonic = 0;
  for (size_t value = kLargestRegister; value > 0; --value) {
    harmonic = (harmonic + census[value]) / 2;
  }
  const double count = m * m / (2 * std::numbers::ln2) / (harmonic + m * sigma(census[0] / m));

  // The information assumes a Poisson number of items; a fixed number varies less by 1 / n.
  const double variance = 1 / (m * fisher_information(count / m)) - 1 / count;
  const double factor = std::exp(kZ95 * std::sqrt(std::max(variance, 0.0)));
  const double touched = m - census[0];
  return {std::max(touched, std::round(count)), std::max(touched, std::floor(count / factor)),
          std::max(touched, std::ceil(count * factor))};
}

}  // namespace sketchdb
