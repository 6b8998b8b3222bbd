#include "model/text.h"

#include <doctest/doctest.h>

#include <random>

namespace sketchdb {
namespace {

TEST_CASE("only the bytes that are not UTF-8 are escaped") {
  CHECK(escape_invalid_utf8("café\t😀") == "café\t😀");
  CHECK(escape_invalid_utf8("caf\xe9 é") == "caf\\xE9 é");
  CHECK(escape_invalid_utf8("\xc0\xaf \xed\xa0\x80 \xe2\x82") ==
        R"(\xC0\xAF \xED\xA0\x80 \xE2\x82)");
}

TEST_CASE("printable text cannot steer a terminal") {
  CHECK(printable("\x1b[2J\r\n\x7f é") == R"(\x1B[2J\x0D\x0A\x7F é)");
  CHECK(printable("\xc2\x9b") == R"(\xC2\x9B)");
  CHECK(printable(std::string("\xe2\x80") + "\xae") == R"(\xE2\x80\xAE)");
}

TEST_CASE("any bytes are shown as valid UTF-8") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string bytes(random() % 100, ' ');
    for (char& c : bytes) c = static_cast<char>(random());
    CHECK(is_utf8(escape_invalid_utf8(bytes) + quote(bytes) + json_string(bytes)));
    CHECK(printable(printable(bytes)) == printable(bytes));
  }
}

TEST_CASE("a long quotation is cut between characters") {
  const std::string start(79, 'a');
  CHECK(quote(start + "b") == "'" + start + "b'");
  CHECK(quote(start + "€") == "'" + start + "...'");
}

TEST_CASE("json_string escapes what JSON needs") {
  CHECK(json_string("a\"\\\n\xe9é") == R"("a\"\\\u000a\\xE9é")");
}

TEST_CASE("counts and sizes are written for people") {
  CHECK(counted(1, "line") == "1 line");
  CHECK(counted(1'234'567, "line") == "1,234,567 lines");
  CHECK(byte_size(999) == "999 B");
  CHECK(byte_size(9949) == "9.9 KB");
  CHECK(byte_size(92'160) == "92 KB");
  CHECK(byte_size(999'999) == "1.0 MB");
  CHECK(byte_size(UINT64_MAX) == "18 EB");
}

TEST_CASE("split trims its parts and keeps empty ones") {
  CHECK(split(" a, b ,,", ',') == std::vector<std::string>{"a", "b", "", ""});
}

TEST_CASE("a near name is suggested, and otherwise all are listed") {
  const std::vector<std::string> names{"ip", "latency_ms", "status"};
  CHECK(nearest_name("latencyMs", names) == "latency_ms");
  CHECK(suggest("stauts", names) == "did you mean 'status'?");
  CHECK(suggest("id", names) == "choose from ip, latency_ms, status");
  CHECK(suggest("id", {}) == "there are none");
}

}  // namespace
}  // namespace sketchdb
