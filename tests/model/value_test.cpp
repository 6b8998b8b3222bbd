#include "model/value.h"

#include <doctest/doctest.h>

#include <cmath>
#include <random>

#include "model/text.h"

namespace sketchdb {
namespace {

std::string ip(std::string_view text) {
  std::string scratch;
  return std::string(canonical_ip(text, scratch));
}

TEST_CASE("a number is a finite decimal") {
  CHECK(parse_number(" +12.5 ") == 12.5);
  CHECK(parse_number("-1e-3") == -0.001);
  CHECK(!std::signbit(parse_number("-0.0").value()));
  for (const std::string text :
       {"", "-", ".", "NaN", "inf", "1e999", "0x10", "1,234", "12ms", "+-1", "1e", "1 2"}) {
    CAPTURE(text);
    CHECK(!parse_number(text));
    CHECK(!parse_number(text, 3));
  }
}

TEST_CASE("a change of unit rounds once, however the number is spelled") {
  for (int ms = 0; ms < 3000; ++ms) {
    const std::string whole = std::to_string(ms);
    const std::string seconds =
        std::to_string(ms / 1000) + "." + std::to_string(1000 + ms % 1000).substr(1);
    CHECK(parse_number(seconds, 3) == ms);
    CHECK(parse_number(seconds + std::string(600, '0'), 3) == ms);
    CHECK(parse_number(whole + "e-03", 3) == ms);
    CHECK(parse_number(whole + "E+6", -6) == ms);
  }
  CHECK(!parse_number("1e308", 3));
}

TEST_CASE("read_short_decimal gives parse_number's double, or declines") {
  constexpr std::string_view kOthers = "..../:-+e \x80\xae\xb0\xff";
  std::mt19937_64 random(1);
  for (int round = 0; round < 500'000; ++round) {
    std::string padded(16, ' ');
    for (char& c : padded) {
      c = random() % 6 == 0 ? kOthers[random() % kOthers.size()]
                            : static_cast<char>('0' + random() % 10);
    }
    const std::string_view text(padded.data(), random() % 11);
    const int shift = static_cast<int>(random() % 19) - 9;
    const std::optional<double> plain = parse_number(text, shift);
    const bool is_short =
        plain && text.size() <= 8 && text.find_first_not_of("0123456789.") == text.npos;
    double value = -1;
    if (read_short_decimal(text, shift, value) != is_short || (is_short && value != plain))
      FAIL(printable(text), " shifted by ", shift);
  }
}

TEST_CASE("a measurement may be nginx's list of upstream times") {
  CHECK(parse_measurement("0.010, 0.020 : 0.005", 3).value == 35);
  CHECK(parse_measurement("-, 0.040", 3).value == 40);
  for (const char* text : {"", " ", "-", "-, -", "- : -"})
    CHECK(parse_measurement(text, 3).state == Measurement::kMissing);
  for (const char* text : {"1,234", "12:30", "1, x", ", 1", "1,", "1e308, 1e308"})
    CHECK(parse_measurement(text, 0).state == Measurement::kBad);
}

TEST_CASE("an int is whole and exact") {
  for (const char* text : {"200", "200.0", "2e2", "0200", "+200", " 200"})
    CHECK(parse_int(text) == 200);
  CHECK(parse_int("9223372036854775807") == INT64_MAX);
  CHECK(parse_int("-9223372036854775808") == INT64_MIN);
  for (const char* text : {"", "1.5", "9223372036854775808", "9007199254740993.0", "x"})
    CHECK(!parse_int(text));
}

TEST_CASE("an address has one canonical text") {
  for (const char* text : {"192.0.2.7", "192.0.2.7:5123", "::ffff:192.0.2.7", "::FFFF:c000:207",
                           "[::ffff:192.0.2.7]:80", " 192.0.2.7 "})
    CHECK(ip(text) == "192.0.2.7");
  for (const char* text :
       {"2001:db8::1", "[2001:DB8:0::1]:443", "[2001:db8::1]", "2001:db8::1%eth0"})
    CHECK(ip(text) == "2001:db8::1");
  CHECK(ip("Host.Example:8080") == "host.example");
  for (const char* text : {"192.0.2.7, 10.0.0.1", "unix:", "1:2:3", "a b", "[]"})
    CHECK(ip(text).empty());
}

TEST_CASE("a shortened key stays distinct and valid UTF-8") {
  for (const std::string start : {"", "a", "ab"}) {
    std::string key = start;
    while (key.size() <= kLongestKey) key += "€";
    CHECK(shorten_key(key).size() <= kLongestKey);
    CHECK(is_utf8(shorten_key(key)));
    CHECK(shorten_key(key + "1") != shorten_key(key + "2"));
  }
}

TEST_CASE("values sort as numbers first, exactly, and then as text") {
  const std::vector<std::string> sorted{"-9007199254740993", "-9007199254740992", "-1.5", "2", "10",
                                        "9007199254740992",  "9007199254740993",  "10a",  "B", "a"};
  for (size_t i = 0; i < sorted.size(); ++i) {
    for (size_t j = 0; j < sorted.size(); ++j) {
      CHECK(compare_values(sorted[i], sorted[j]) == three_way(i, j));
      CHECK(compare_numbers(sorted[i], sorted[j]) ==
            (std::max(i, j) < 7 ? std::optional(three_way(i, j)) : std::nullopt));
    }
  }
}

}  // namespace
}  // namespace sketchdb
