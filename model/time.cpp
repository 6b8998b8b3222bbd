#include "model/time.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <chrono>

#include "model/text.h"
#include "sketches/error.h"

namespace sketchdb {
namespace {

struct Unit {
  std::string_view letter;
  std::string_view short_name;
  std::string_view name;
  Period period;
};

constexpr std::array<Unit, 8> kUnits{{
    {"y", "yr", "year", {0, 12}},
    {"mo", "mon", "month", {0, 1}},
    {"w", "wk", "week", {kWeek, 0}},
    {"d", "day", "day", {kDay, 0}},
    {"h", "hr", "hour", {kHour, 0}},
    {"m", "min", "minute", {kMinute, 0}},
    {"s", "sec", "second", {kSecond, 0}},
    {"ms", "msec", "millisecond", {kSecond / 1000, 0}},
}};

constexpr Duration kYear = 365 * kDay;

}  // namespace

Time system_time() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
}

std::optional<Period> parse_period(std::string_view text) {
  text = trimmed(text);
  int count = 1;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error == std::errc::result_out_of_range || count <= 0) return std::nullopt;
  const std::string_view typed = trimmed({end, text.end()});
  if (typed == "M") return std::nullopt;  // A month to some tools and a minute to others.
  std::string name = lower_case(typed);
  if (name.size() > 2 && name.back() == 's') name.pop_back();
  for (const Unit& unit : kUnits) {
    if (name != unit.letter && name != unit.short_name && name != unit.name) continue;
    const Duration rough = unit.period.width + unit.period.months * (kYear / 12);
    if (count > 1000 * kYear / rough) return std::nullopt;
    return Period{unit.period.width * count, unit.period.months * count};
  }
  return std::nullopt;
}

Duration parse_duration(std::string_view text, std::string_view what) {
  const std::optional<Period> period = parse_period(text);
  if (!period || period->months % 12 != 0) {
    throw UsageError(fmt::format("{} {} is not a duration; write one like 30s, 5m, 1h, 90d or 2y",
                                 what, quote(text)));
  }
  return period->width + period->months / 12 * kYear;
}

std::string format_duration(Duration duration) {
  for (const Unit& unit : kUnits) {
    const Duration width = unit.period.width;
    if (width > 0 && width <= kDay && duration % width == 0) {
      return fmt::format("{}{}", duration / width, unit.letter);
    }
  }
  return fmt::format("{}us", duration);
}

std::string width_name(Duration width) {
  for (const Unit& unit : kUnits) {
    if (unit.period.width == width) return std::string(unit.name);
  }
  return format_duration(width);
}

}  // namespace sketchdb
