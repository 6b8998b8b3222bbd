#include "model/time_parser.h"

#include <doctest/doctest.h>

#include <random>

#include "sketches/error.h"

namespace sketchdb {
namespace {

constexpr Time kNoon = 1'780'315'200 * kSecond;  // 2026-06-01T12:00:00Z
constexpr Time kSeven = kNoon + 7 * kSecond;

// From a buffer of the exact size, so that a sanitizer sees any read past it.
ParsedTime parse_exact(TimeParser& parser, std::string_view text) {
  const std::vector<char> exact(text.begin(), text.end());
  return parser.parse({exact.data(), exact.size()});
}

ParsedTime parse(std::string_view text, const std::string& format = "",
                 const std::string& zone = "UTC") {
  const Calendar calendar(zone);
  TimeParser parser(calendar, format);
  return parse_exact(parser, text);
}

TEST_CASE("the usual spellings of one second") {
  for (const std::string text : {"2026-06-01T12:00:07Z",
                                 "2026-06-01t12:00:07z",
                                 "2026-06-01 12:00:07",
                                 "2026/06/01 12:00:07",
                                 "2026.06.01 12:00:07",
                                 "2026-06-01T14:00:07+0200",
                                 "2026-06-01T17:30:07+05:30",
                                 "2026-06-01 07:00:07-05",
                                 "2026-06-01 12:00:07 UTC",
                                 "2026-06-01 14:00:07 +0200 CEST",
                                 "2026-06-01 09:00:07 -0300 -03",
                                 "2026-06-01T14:00:07+02:00[Europe/Berlin]",
                                 "2026-06-01T12:00:07Z[UTC]",
                                 " 2026-06-01T12:00:07Z ",
                                 "01/Jun/2026:12:00:07 +0000",
                                 "[01/JUN/2026:14:00:07 +0200]",
                                 "Mon, 01 Jun 2026 12:00:07 GMT",
                                 "Mon, 1 Jun 2026 14:00:07 +0200",
                                 "Mon Jun  1 12:00:07 2026",
                                 "Mon Jun  1 12:00:07 UTC 2026",
                                 "01-Jun-2026 12:00:07",
                                 "Jun 1, 2026 12:00:07",
                                 "20260601T120007Z",
                                 "20260601T140007+0200",
                                 "20260601T120007",
                                 "1780315207",
                                 "1780315207000",
                                 "1780315207000000",
                                 "1780315207000000000",
                                 "1.780315207e9"}) {
    CAPTURE(text);
    CHECK(parse(text).time == kSeven);
  }
}

TEST_CASE("a time's fraction is cut to microseconds, and a leap second stays in its minute") {
  for (const std::string text :
       {"2026-06-01T12:00:07.123456Z", "2026-06-01 12:00:07,123456999", "1780315207.123456999",
        "1780315207123.456", "1780315207123456", "1780315207123456999"}) {
    CAPTURE(text);
    CHECK(parse(text).time == kSeven + 123'456);
  }
  CHECK(parse("2026-06-01T12:00:60.5Z").time == kNoon + kMinute - 1);
  CHECK(parse("2026-06-01T12:00Z").time == kNoon);
  CHECK(parse("2026-06-01").time == kNoon - 12 * kHour);
}

TEST_CASE("a time without an offset is on the file's clock") {
  CHECK(parse("2026-06-01 14:00:07", "", "Europe/Berlin").time == kSeven);
  CHECK(parse("2026-06-01T12:00:07Z", "", "Europe/Berlin").time == kSeven);
  CHECK(parse("1.6.2026 14:00:07", "%d.%m.%Y %T", "Europe/Berlin").time == kSeven);
  const Time first = parse("2026-10-25T00:30:00Z").time;
  CHECK(parse("2026-10-25 02:30:00", "", "Europe/Berlin").time == first);
  CHECK(parse("2026-10-25 02:30:00", "%F %T", "Europe/Berlin").time == first);
}

TEST_CASE("a time with two readings is not guessed") {
  for (const std::string text : {"06/01/2026 12:00", "1.6.26", "01-06-2026", "0", "86400",
                                 "20260601", "202606011200", "20260601120007"}) {
    CAPTURE(text);
    CHECK(parse(text).fault == TimeFault::kAmbiguous);
  }
}

TEST_CASE("what is no time is unreadable") {
  for (const std::string text : {"",
                                 "-",
                                 "now",
                                 "2026-02-30T12:00:00Z",
                                 "2026-13-01",
                                 "2026-06-01T24:00:00Z",
                                 "2026-06-01T12:60:00Z",
                                 "2026-06-01T12:00:61Z",
                                 "2026-06-01T12",
                                 "2026-06-01T12:00:7Z",
                                 "2026-06-01 01:00:07 PM",
                                 "2026-06-01 12:00:07 CST",
                                 "2026-06-01T12:00:07+24:00",
                                 "2026-06-01T12:00:07+05 30",
                                 "01/Jux/2026:12:00:07 +0000",
                                 "01/an /2026:12:00:07",
                                 "Jun  1 12:00:07",
                                 "-1780315207",
                                 "1e30",
                                 "17803152070000000000",
                                 "1780315207s"}) {
    CAPTURE(text);
    CHECK(parse(text).fault == TimeFault::kUnreadable);
  }
}

TEST_CASE("a declared time format settles the reading") {
  CHECK(parse("06/01/2026 12:00", "%m/%d/%Y %H:%M").time == kNoon);
  CHECK(parse("01/06/26 02:00:07 PM", "%d/%m/%y %I:%M:%S %p").time == kSeven + 2 * kHour);
  CHECK(parse("20260601120007", "%Y%m%d%H%M%S").time == kSeven);
  CHECK(parse("2026-06-01 14:00:07.25+02:00", "%Y-%m-%d %H:%M:%S.%f%z").time == kSeven + 250'000);
  CHECK(parse("2026-06-01 14:00:07 +0200", "%F %T %z").time == kSeven);
  CHECK(parse("%f 2026-06-01 12", "%%f %F %H").time == kNoon);
  CHECK(parse("86400", "epoch_s").time == kDay);
  CHECK(parse("202606011200", "epoch_ms").time == 202'606'011'200'000);
  CHECK(parse("1500", "epoch_us").time == 1500);
  CHECK(parse("1500", "epoch_ns").time == 1);
  CHECK(parse("1780315207000", "epoch_s").fault == TimeFault::kUnreadable);
  CHECK(parse("2026-06-01T12:00:07Z", "%m/%d/%Y").fault == TimeFault::kUnreadable);
  CHECK(parse("99999999999999999", "%s").fault == TimeFault::kUnreadable);
}

TEST_CASE("a time format that would misread is refused") {
  for (const std::string format : {"%b %d %T", "yyyy-MM-dd", "%F %T %Z", "%Y-%j %T", "epoch"}) {
    CAPTURE(format);
    CHECK_THROWS_AS(parse("", format), UsageError);
  }
}

TEST_CASE("remembering the last minute changes no time") {
  const std::vector<std::string> starts{"2026-06-01T12:00:07Z",
                                        "2026-10-25 02:59:59",
                                        "2026-03-29 01:59:59.5",
                                        "2026-06-01T12:00:07.123+02:00",
                                        "2026-06-01T12:00:50.123456789Z",
                                        "2026-06-01 12:00:07,1234567890",
                                        "2026-06-01T14:00:07.123456+02:00[Europe/Berlin]",
                                        "01/Jun/2026:12:00:07 +0000",
                                        "[01/Jun/2026:12:00:07.25 -0700]",
                                        "1780315207.123"};
  constexpr std::string_view kBytes = "01234567890123456789012345:/.,+- TZ[]\xb0";
  const Calendar calendar("Europe/Berlin");
  TimeParser remembering(calendar, "");
  std::mt19937_64 random(1);
  size_t read = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string text = starts[random() % starts.size()];
    for (int step = 0; step < 6; ++step) {
      TimeParser fresh(calendar, "");
      const ParsedTime expected = parse_exact(fresh, text);
      const ParsedTime got = parse_exact(remembering, text);
      if (got.time != expected.time || got.fault != expected.fault) FAIL(text);
      read += got.fault == TimeFault::kNone ? 1 : 0;
      const size_t at = random() % 2 == 0 ? 17 + random() % 6 : random();
      const size_t place = at % text.size();
      text.replace(place, random() % 20 == 0 ? random() % 3 : 1, 1,
                   kBytes[random() % kBytes.size()]);
    }
  }
  CHECK(read > 30'000);
}

}  // namespace
}  // namespace sketchdb
