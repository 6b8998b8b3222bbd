// Known lines and their values, read alone and among lines of the same shape.

#include <doctest/doctest.h>

#include "sources/formats/json_scalars.h"
#include "tests/support/json_lines.h"

namespace sketchdb::testing {
namespace {

// What the key `a` gives where it holds `json`, or "rejected". It must not matter which path reads
// it.
std::string value_of(const std::string& json) {
  CAPTURE(json);
  const std::string line = R"({"a":)" + json + R"(,"b":1})";
  const std::string usual = "{\"a\":\"x\",\"b\":1}\n";
  const JsonOutcome alone = JsonLines({"a"}).read(line).at(0);
  const std::vector<JsonOutcome> among = JsonLines({"a"}).read(usual + line + "\n" + usual);
  CHECK(among == std::vector<JsonOutcome>{JsonValues{"x"}, alone, JsonValues{"x"}});
  const std::vector<JsonOutcome> unwanted = JsonLines({"b"}).read(usual + line + "\n");
  CHECK(unwanted.at(1).has_value() == alone.has_value());
  return alone ? alone->at(0) : "rejected";
}

JsonValues values_of(const std::string& line, const std::vector<std::string>& keys) {
  const std::vector<JsonOutcome> twice = JsonLines(keys).read(line + "\n" + line + "\n");
  CHECK(twice.at(0) == twice.at(1));
  return twice[0].value_or(JsonValues{"rejected"});
}

TEST_CASE("JSON numbers and words are their text") {
  for (const char* json : {"0", "200", "-7", "0.25", "-1.5e-3", "1E+9", "1e999", "true", "false",
                           "123456789012345678901234567890"})
    CHECK(value_of(json) == json);
  CHECK(value_of("null") == "");
  CHECK(value_of(" \t12\r ") == "12");
}

TEST_CASE("JSON strings are decoded") {
  CHECK(value_of(R"("caf\u00e9")") == "café");
  CHECK(value_of(R"("\"\\\/\b\f\n\r\t")") == "\"\\/\b\f\n\r\t");
  CHECK(value_of(R"("\ud83d\uDE00")") == "😀");
  CHECK(value_of(R"("a\u0000b")") == std::string("a\0b", 3));
  CHECK(value_of(R"("\\x22")") == "\\x22");
  CHECK(value_of(R"("null" )") == "null");
  CHECK(value_of(R"("\ud83d")") == "\\ud83d");
  CHECK(value_of(R"("\ude00\ud83d!")") == "\\ude00\\ud83d!");
}

TEST_CASE("what nginx writes in place of JSON is read") {
  CHECK(value_of(R"("bot \x22v2\x22 \x5C")") == "bot \"v2\" \\");
  CHECK(value_of(R"("caf\xC3\xA9")") == "café");
  CHECK(value_of("\"caf\xe9\"") == "caf\\xE9");
  CHECK(value_of(R"("caf\xE9")") == "caf\\xE9");
  CHECK(value_of("000") == "000");
  CHECK(value_of("-") == "-");
  CHECK(value_of("") == "");
  CHECK(values_of(R"({"\x61":1})", {"a"}) == JsonValues{"1"});
}

TEST_CASE("Python's words for what is no finite number are read") {
  for (const char* json : {"NaN", "Infinity", "-Infinity"}) CHECK(value_of(json) == json);
}

TEST_CASE("other invalid JSON is rejected, whether or not its key is wanted") {
  for (const char* json :
       {"12ab", "1.2.3", "1.",   ".5",      "+1",        "-x",       "1e",          "1e+",
        "0x1F", "1-2",   "1 2",  "1\"x\"",  "1\v",       "1\xe9",    "tru",         "nulll",
        "True", "nan",   "None", "-inf",    "'x'",       "\"x\"y",   "\"x\" \"y\"", R"("\q")",
        "[1,]", "[,1]",  "[1",   "{1:2}",   R"("\u12")", R"("\xZ")", "\"a\tb\"",    "\"\\\xe9\"",
        "1,",   "[1}",   "\"x",  "{\"k\"}", "1}{\"a\":2"})
    CHECK(value_of(json) == "rejected");
}

TEST_CASE("a JSON list of one is that value, and other structures are marked") {
  CHECK(value_of(R"(["demo/1.0"])") == "demo/1.0");
  CHECK(value_of("[]") == "");
  CHECK(value_of("[1,2]") == kStructured);
  CHECK(value_of(R"({"a":1})") == kStructured);
  CHECK(value_of(std::string(200, '[') + "7" + std::string(200, ']')) == "7");
  CHECK(value_of(std::string(100'000, '[') + std::string(100'000, ']')) == "rejected");
}

TEST_CASE("a JSON key matches by its whole, decoded name") {
  const std::string name = "a_name_past_sixteen_bytes";
  CHECK(values_of("{\"" + name + "\":1,\"" + name + "2\":2,\"a\":3}", {name}) == JsonValues{"1"});
  CHECK(values_of(R"({"\u0061":1,"x":{"a":2},"y":[{"a":3}]})", {"a"}) == JsonValues{"1"});
  CHECK(values_of(R"({"a":1,"a":2})", {"a"}) == JsonValues{"2"});
  CHECK(values_of(R"({"a\\b":1,"a\b":2,"q\"":3})", {"a\\b", "q\""}) == JsonValues{"1", "3"});
  for (const char* line : {R"({"a.b.c":1})", R"({"a":{"b.c":1}})", R"({"a.b":{"c":1}})",
                           R"({"a":{"b":{"c":1}},"c":2})"})
    CHECK(values_of(line, {"a.b.c"}) == JsonValues{"1"});
}

TEST_CASE("the quick check of a JSON number agrees with the full one") {
  constexpr std::string_view kBytes = "09./:\xb9";
  size_t numbers = 0;
  for (size_t size = 1, count = kBytes.size(); size <= 8; ++size, count *= kBytes.size()) {
    for (size_t index = 0; index < count; ++index) {
      std::string padded(8, 'x');
      for (size_t i = 0, rest = index; i < size; ++i, rest /= kBytes.size())
        padded[i] = kBytes[rest % kBytes.size()];
      const std::string_view token(padded.data(), size);
      if (is_short_json_number(token) != is_json_number(token)) FAIL(padded);
      numbers += is_short_json_number(token) ? 1 : 0;
    }
  }
  CHECK(numbers == 1794);
}

}  // namespace
}  // namespace sketchdb::testing
