#include "model/value.h"

#include <arpa/inet.h>
#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "model/text.h"
#include "sketches/hash.h"

namespace sketchdb {
namespace {

inline bool read_number(std::string_view text, double& value) {
  const auto [end, error] = fast_float::from_chars(text.begin(), text.end(), value);
  value += 0.0;  // Makes -0 into 0.
  return error == std::errc() && end == text.end() && std::isfinite(value);
}

bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

std::string_view without_port(std::string_view text) {
  const size_t colon = text.rfind(':');
  const bool port = colon != text.npos && colon > 0 && is_digits(text.substr(colon + 1)) &&
                    (text[colon - 1] == ']' || text.find(':') == colon);
  if (port) text = text.substr(0, colon);
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  return text;
}

std::string canonical_ipv6(std::string_view text) {
  in6_addr address{};
  if (inet_pton(AF_INET6, std::string(text.substr(0, text.find('%'))).c_str(), &address) != 1) {
    return {};
  }
  std::array<char, INET6_ADDRSTRLEN> out{};
  if (IN6_IS_ADDR_V4MAPPED(&address)) {
    return inet_ntop(AF_INET, &address.s6_addr[12], out.data(), out.size());
  }
  return inet_ntop(AF_INET6, &address, out.data(), out.size());
}

}  // namespace

std::optional<double> parse_number(std::string_view text, int shift) {
  double value = 0;
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (!read_number(text, value)) return std::nullopt;
  if (shift == 0 || value == 0) return value;
  // Moving the exponent keeps 0.007 s at exactly 7 ms; multiplying would not.
  const size_t mark = text.find_first_of("eE");
  const int64_t exponent = mark == text.npos ? 0 : parse_int(text.substr(mark + 1)).value_or(0);
  const fmt::format_int moved(exponent + shift);
  fmt::memory_buffer shifted;
  shifted.append(text.substr(0, mark));
  shifted.push_back('e');
  shifted.append(std::string_view(moved.data(), moved.size()));
  if (!read_number({shifted.data(), shifted.size()}, value)) return std::nullopt;
  return value;
}

Measurement parse_measurement(std::string_view text, int shift) {
  if (const std::optional<double> value = parse_number(text, shift)) {
    return {Measurement::kPresent, *value};
  }
  Measurement total;
  for (text = trimmed(text); !text.empty();) {
    // The space is required, so that "1,234" is never read as 235.
    size_t end = 0;
    while (end < text.size() && !text.substr(end).starts_with(", ") &&
           !text.substr(end).starts_with(": ")) {
      ++end;
    }
    const std::string_view part = trimmed(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + 2));
    if (part == "-") continue;
    const std::optional<double> value = parse_number(part, shift);
    if (!value || !std::isfinite(total.value + *value)) return {Measurement::kBad};
    total = {Measurement::kPresent, total.value + *value};
  }
  return total;
}

std::optional<int64_t> parse_int(std::string_view text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc() && end == text.end()) return value;
  const std::optional<double> number = parse_number(text);
  if (!number || *number != std::floor(*number) || std::abs(*number) >= 0x1p53) return std::nullopt;
  return static_cast<int64_t>(*number);
}

std::string_view canonical_ip(std::string_view text, std::string& scratch) {
  constexpr size_t kLongestHostAndPort = 260;
  if (text.size() > kLongestHostAndPort) return {};
  if (std::ranges::all_of(text, [](char c) { return c == '.' || (c >= '0' && c <= '9'); })) {
    return text;
  }
  text = without_port(trimmed(text));
  if (text.find(':') != text.npos) return scratch = canonical_ipv6(text);
  scratch = lower_case(text);
  const bool name =
      scratch.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") == text.npos;
  return name ? scratch : std::string_view();
}

std::string shorten_key(std::string_view key) {
  const std::string tail = fmt::format("...{:016x}", xxh3(key));
  size_t size = kLongestKey - tail.size();
  while ((static_cast<uint8_t>(key[size]) & 0xc0U) == 0x80) --size;
  return std::string(key.substr(0, size)) + tail;
}

std::optional<CanonicalValue> canonical_value(FieldType type, std::string_view typed) {
  const auto of_number = [](auto number) -> std::optional<CanonicalValue> {
    if (!number) return std::nullopt;
    CanonicalValue value{fmt::format("{}", *number), {}};
    ByteWriter(value.identity).put(*number);
    return value;
  };
  if (type == FieldType::kInt) return of_number(parse_int(typed));
  if (type == FieldType::kNumber) return of_number(parse_number(typed));
  std::string scratch;
  const std::string whole(type == FieldType::kIp ? canonical_ip(typed, scratch) : typed);
  if (is_missing(whole)) return std::nullopt;
  return CanonicalValue{whole.size() > kLongestKey ? shorten_key(whole) : whole, whole};
}

std::optional<int> compare_numbers(std::string_view a, std::string_view b) {
  if (const auto left = parse_int(a), right = parse_int(b); left && right) {
    return three_way(*left, *right);
  }
  const std::optional<double> left = parse_number(a);
  const std::optional<double> right = parse_number(b);
  if (!left || !right) return std::nullopt;
  return three_way(*left, *right);
}

int compare_values(std::string_view a, std::string_view b) {
  const std::optional<double> left = parse_number(a);
  const std::optional<double> right = parse_number(b);
  if (left.has_value() != right.has_value()) return left ? -1 : 1;
  if (left != right) return three_way(left, right);
  // Long integers that round to one double still differ in length or digits.
  const int order = left && a.size() != b.size() ? three_way(a.size(), b.size()) : three_way(a, b);
  return left.value_or(0) < 0 ? -order : order;
}

}  // namespace sketchdb
