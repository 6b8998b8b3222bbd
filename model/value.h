// The canonical form of each field type. These forms are hashed, so they are part of the format.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/field.h"
#include "sketches/sketch.h"

namespace sketchdb {

inline bool is_missing(std::string_view text) { return text.empty() || text == "-"; }

// A finite decimal number, times 10^shift with a single rounding.
std::optional<double> parse_number(std::string_view text, int shift = 0);

// Reads up to 8 characters of padded text, all digits but for one point, with no branch on their
// number. That is most measurements, at a third of the cost of parse_number(). `shift` is -9 to 9.
inline bool read_short_decimal(std::string_view text, int shift, double& value) {
  if (text.size() - 1 >= 8) return false;
  uint64_t digits = (load<uint64_t>(text.data()) ^ 0x3030303030303030U) << (64 - 8 * text.size());
  const uint64_t point = (((digits + 0x7676767676767676U) | digits) & 0x8080808080808080U) >> 7U;
  const uint64_t has_point = point != 0 ? 1 : 0;
  if ((point & (point - 1)) != 0 || (digits & point * 0xff) != point * ('.' ^ '0') ||
      text.size() == has_point)
    return false;
  const uint64_t before = point - has_point;
  digits = (digits & before) << 8U | (digits & ~(before | point * 0xff));
  digits = (digits * 10 + (digits >> 8U)) & 0x00ff00ff00ff00ffU;
  digits = (digits * 100 + (digits >> 16U)) & 0x0000ffff0000ffffU;
  const auto whole = static_cast<uint32_t>(digits * 10'000 + (digits >> 32U));

  // Both numbers are exact as doubles, so the one rounding gives the nearest.
  static constexpr std::array kPowers{1e0, 1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7, 1e8,
                                      1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16};
  const int decimals = (63 - std::countr_zero(point | uint64_t{1} << 63U)) / 8;
  value = whole * kPowers[static_cast<size_t>(std::max(shift, 0))] /
          kPowers[static_cast<size_t>(decimals - std::min(shift, 0))];
  return true;
}

// What a log holds for a measurement.
struct Measurement {
  enum State : uint8_t { kPresent, kMissing, kBad };
  State state = kMissing;
  double value = 0;
};

// One number, or the sum of nginx's list for several upstreams: "0.010, - : 0.005".
Measurement parse_measurement(std::string_view text, int shift);

// A whole number in 64 bits; "200.0" and "2e2" are 200.
std::optional<int64_t> parse_int(std::string_view text);

// The address without port, brackets or ::ffff:, or a lower-cased host name. The result points into
// `text` or `scratch`, and is empty if `text` is neither.
std::string_view canonical_ip(std::string_view text, std::string& scratch);

std::string shorten_key(std::string_view key);

// A value that a user typed, as a field of its type lists it and hashes it.
struct CanonicalValue {
  std::string text;
  std::string identity;
};
// Nothing if it is missing, or not of that type.
std::optional<CanonicalValue> canonical_value(FieldType type, std::string_view typed);

template <typename T>
int three_way(T a, T b) {
  return a < b ? -1 : b < a ? 1 : 0;
}

// Numbers by size, then other text by its bytes. Negative, zero or positive.
int compare_values(std::string_view a, std::string_view b);

// The same for two numbers, exact for 64-bit integers. Nothing unless both are numbers.
std::optional<int> compare_numbers(std::string_view a, std::string_view b);

}  // namespace sketchdb
