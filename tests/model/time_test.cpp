#include "model/time.h"

#include <doctest/doctest.h>

#include "sketches/error.h"

namespace sketchdb {
namespace {

TEST_CASE("periods are read in short and long spellings") {
  CHECK(parse_period("5m") == Period{5 * kMinute});
  CHECK(parse_period("250ms") == Period{kSecond / 4});
  CHECK(parse_period(" 2 Hours ") == Period{2 * kHour});
  CHECK(parse_period("week") == Period{kWeek});
  CHECK(parse_period("3 months") == Period{0, 3});
  CHECK(parse_period("1000y") == Period{0, 12'000});
  for (const char* text : {"", "5", "0m", "-1h", "1.5h", "1M", "1h30m", "1001y", "99999999999s"}) {
    CHECK_MESSAGE(!parse_period(text), std::string(text));
  }
}

TEST_CASE("a duration has no months, and is written in the largest unit that fits") {
  CHECK(parse_duration("2y", "keep") == 730 * kDay);
  CHECK_THROWS_AS(parse_duration("1mo", "keep"), UsageError);
  for (const std::string text : {"90s", "5m", "36h", "14d", "1500ms"}) {
    CHECK(format_duration(parse_duration(text, "keep")) == text);
  }
  CHECK(width_name(kHour) == "hour");
  CHECK(width_name(2 * kHour) == "2h");
}

TEST_CASE("a span leaves out its end, and starts out empty") {
  Span span;
  CHECK(span.empty());
  span.cover({3, 5});
  span.cover({});
  CHECK(span == Span{3, 5});
  CHECK((span.contains(3) && !span.contains(5)));
  CHECK((span.overlaps({4, 9}) && !span.overlaps({5, 9})));
}

}  // namespace
}  // namespace sketchdb
