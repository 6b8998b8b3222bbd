// The canonical form of each field type. These forms are hashed, so they are part of the format.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sketchdb {

// Keys and dimension values past this size are kept as their start and a hash of the whole.
constexpr size_t kLongestKey = 4096;

inline bool is_missing(std::string_view text) { return text.empty() || text == "-"; }

// A finite decimal number, times 10^shift with a single rounding.
std::optional<double> parse_number(std::string_view text, int shift = 0);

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

template <typename T>
int three_way(T a, T b) {
  return a < b ? -1 : b < a ? 1 : 0;
}

// Numbers by size, then other text by its bytes. Negative, zero or positive.
int compare_values(std::string_view a, std::string_view b);

// The same for two numbers, exact for 64-bit integers. Nothing unless both are numbers.
std::optional<int> compare_numbers(std::string_view a, std::string_view b);

}  // namespace sketchdb
