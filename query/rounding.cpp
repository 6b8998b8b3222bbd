#include "query/rounding.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/value.h"

namespace sketchdb {
namespace {

int magnitude(double value) { return static_cast<int>(std::floor(std::log10(value))); }

std::string with_unit(std::string number, std::string_view unit) {
  return unit.empty() ? std::move(number) : fmt::format("{} {}", number, unit);
}

std::string fixed(double value, int decimals) {
  std::string text = fmt::format("{:.{}f}", value + 0.0, std::max(decimals, 0));
  const size_t first = text[0] == '-' ? 1 : 0;
  for (size_t end = std::min(text.find('.'), text.size()); end > first + 3; end -= 3) {
    text.insert(end - 3, ",");
  }
  return text;
}

// The power of ten of the last digit worth showing.
int last_digit(const Interval& interval, bool whole) {
  const double error = interval.upper / 2 - interval.lower / 2;
  const double size = std::max(std::abs(interval.value), error);
  // A third digit helps to compare rows, until the error swamps even the second.
  const int digit = std::min(magnitude(error), magnitude(size) - (error > size / 5 ? 1 : 2));
  return std::max({digit, magnitude(size) - 14, whole ? 0 : digit});
}

}  // namespace

std::string all_digits(double value) {
  if (!std::isfinite(value)) return {};
  const bool integer = value == std::floor(value) && std::abs(value) < 1e18;
  return integer ? fmt::format("{}", static_cast<int64_t>(value)) : fmt::format("{}", value);
}

std::string yes_or_no(double value) {
  return !std::isfinite(value) ? "" : value == 0 ? "false" : "true";
}

std::string readable(double value, std::string_view unit) {
  const double size = std::abs(value);
  if (size >= 1e18 || (size < 1e-9 && size > 0))
    return with_unit(fmt::format("{:.6g}", value), unit);
  if (value == std::floor(value)) return with_unit(fixed(value, 0), unit);
  std::string text = fixed(value, std::max(2, 5 - magnitude(size)));
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return with_unit(text, unit);
}

Rounded round_to_error(const Interval& interval, bool whole, std::string_view unit) {
  const double size = std::max(std::abs(interval.lower), std::abs(interval.upper));
  if (interval.lower == interval.upper || !(size < 1e18 && size > 1e-9)) {
    const auto end = [&](double at) {
      if (!std::isfinite(at)) return std::string();
      return interval.lower == interval.upper || (at == std::floor(at) && std::abs(at) < 1e18)
                 ? readable(at, unit)
                 : with_unit(all_digits(at), unit);
    };
    return {readable(interval.value, unit), end(interval.lower), end(interval.upper)};
  }

  const int coarsest = last_digit(interval, whole);
  const auto show = [&](double at, int outward) {
    // A far upper end must not turn a few known events into none.
    const int finest = whole ? 0 : coarsest - 4;
    const int digit =
        at == 0 ? coarsest : std::min(coarsest, std::max(magnitude(std::abs(at)) - 1, finest));
    double steps = std::round(parse_number(all_digits(at), -digit).value_or(0));
    // Reading the decimal text back keeps 0.3 from passing for 2.9999 tenths.
    if (three_way(at, parse_number(all_digits(steps), digit).value_or(0)) == outward)
      steps += outward;

    // "18.5 M ms" would read as a unit of its own.
    const double centre = digit < 3 || !unit.empty() ? 0 : std::abs(interval.value);
    const int scale = centre >= 1e9 && digit >= 6 ? 9 : centre >= 1e6 ? 6 : 0;
    const std::string number = fixed(steps * std::pow(10.0, digit - scale), scale - digit);
    return with_unit(number, scale == 9 ? "G" : scale == 6 ? "M" : unit);
  };
  return {show(interval.value, 0), show(interval.lower, -1), show(interval.upper, 1)};
}

}  // namespace sketchdb
