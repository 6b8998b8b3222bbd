#include "model/predicate.h"

#include <doctest/doctest.h>

#include <array>

#include "model/value.h"

namespace sketchdb {
namespace {

// On the values a and b, and the time ts, which is compared with plain numbers.
Predicate compile(std::string_view text) {
  Tokens tokens(text);
  const auto place_of = [](const Expression& name) {
    return name.text == "ts" ? std::nullopt : std::optional<size_t>(name.text == "b");
  };
  return {parse_expression(tokens),
          {place_of, [](const Expression& at) { return std::stoll(at.text); }}};
}

std::string letters(Outcomes of) {
  return std::string(of.can_be_true ? "T" : "") + (of.can_be_false ? "F" : "") +
         (of.can_be_null ? "N" : "");
}

// One letter for each value of a.
std::string on_each(std::string_view text, const std::vector<std::string_view>& values,
                    std::string_view b = "") {
  std::string out;
  for (const std::string_view a : values) out += letters(compile(text).test(std::array{a, b}, 0));
  return out;
}

TEST_CASE("logic has three values") {
  const std::vector<std::string_view> all{"true", "false", ""};
  CHECK(on_each("a AND b", all, "true") == "TFN");
  CHECK(on_each("a AND b", all, "") == "NFN");
  CHECK(on_each("a OR b", all, "false") == "TFN");
  CHECK(on_each("a OR b", all, "") == "TNN");
  CHECK(on_each("NOT a", all) == "FTN");
  CHECK(on_each("a IS NULL", all) == "FFT");
  CHECK(on_each("a IS NOT TRUE", all) == "FTT");
  CHECK(on_each("a NOT IN ('true', 'x')", all) == "FTN");
}

TEST_CASE("numbers compare by size, and text by bytes") {
  CHECK(on_each("a = 200", {"200", "200.0", "2e2", "0200x"}) == "TTTF");
  CHECK(on_each("a = '200'", {"200", "200.0"}) == "TF");
  CHECK(on_each("a < 100", {"99", "-5", "100", "abc"}) == "TTFF");
  CHECK(on_each("100 >= a", {"99", "100", "101"}) == "TTF");
  CHECK(on_each("a > 'b'", {"B", "b", "ba", "é"}) == "FFTT");
  CHECK(on_each("a = 9007199254740993", {"9007199254740993", "9007199254740992"}) == "TF");
  const std::string longer(kLongestKey + 1, 'x');
  CHECK(on_each("a = '" + longer + "'", {shorten_key(longer)}) == "T");
}

TEST_CASE("LIKE matches the whole value, and ~ any part") {
  CHECK(on_each("a LIKE 'a.%'", {"a.", "a.b\nc", "ab", "xa.", "A."}) == "TTFFF");
  CHECK(on_each("a LIKE 'caf_'", {"café", "caf", "cafés"}) == "TFF");
  CHECK(on_each("a LIKE '5\\%'", {"5%", "50"}) == "TF");
  CHECK(on_each("a ILIKE 'É%'", {"été", "ete"}) == "TF");
  CHECK(on_each("a ~ 'b+c'", {"abbcd", "ac"}) == "TF");
}

TEST_CASE("a condition on time changes only at its cuts") {
  for (const std::string symbol : {"<", "<=", "=", "!=", ">=", ">"}) {
    const Predicate predicate = compile("ts " + symbol + " 10");
    std::vector<Time> changes;
    for (Time time = 5; time < 15; ++time) {
      if (predicate.test_time(time).is_true() != predicate.test_time(time - 1).is_true())
        changes.push_back(time);
    }
    CHECK(changes == predicate.cuts());
    CHECK(predicate.test_time(10).is_true() == (symbol.ends_with('=') && symbol != "!="));
  }
}

TEST_CASE("with the values unknown, the time alone may settle it") {
  CHECK(letters(compile("ts < 10 OR a = 1").test_time(5)) == "T");
  CHECK(letters(compile("ts < 10 OR a = 1").test_time(15)) == "TFN");
  CHECK(letters(compile("ts < 10 AND a IS NULL").test_time(5)) == "TF");
  CHECK(letters(compile("ts < 10 AND a IS NULL").test_time(15)) == "F");
  CHECK(letters(Predicate().within({3, 4}).test_time(4)) == "F");
}

}  // namespace
}  // namespace sketchdb
