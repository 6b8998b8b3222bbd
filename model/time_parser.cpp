#include "model/time_parser.h"

#include <cctz/time_zone.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "model/text.h"
#include "model/value.h"
#include "sketches/error.h"

namespace sketchdb {
namespace {

constexpr ParsedTime kUnreadable{0, TimeFault::kUnreadable};
constexpr ParsedTime kAmbiguous{0, TimeFault::kAmbiguous};
constexpr Time kYear10000 = 2'932'897 * kDay;

constexpr size_t kIsoMinuteSize = 16;  // 2026-06-01T12:00
constexpr size_t kLogMinuteSize = 17;  // 01/Jun/2026:12:00

// In the last of so many decimals.
constexpr std::array<Duration, 7> kMillionths{1'000'000, 100'000, 10'000, 1000, 100, 10, 1};

// Rare enough to leave to cctz.
constexpr std::array kNamedMonthPatterns{
    "%a, %d %b %Y %H:%M:%E*S %z", "%a, %d %b %Y %H:%M:%E*S", "%d %b %Y %H:%M:%E*S %z",
    "%d %b %Y %H:%M:%E*S",        "%a %b %d %H:%M:%E*S %Y",  "%a %b %d %H:%M:%E*S %z %Y",
    "%Y%m%dT%H%M%E*S%z",          "%Y%m%dT%H%M%E*S",         "%d-%b-%Y %H:%M:%E*S",
    "%b %d, %Y %H:%M:%E*S",       "%b %d %Y %H:%M:%E*S",
};

// The number in text[at, at + size), or -1.
int digits(std::string_view text, size_t at, size_t size) {
  if (at + size > text.size()) return -1;
  int value = 0;
  for (size_t i = at; i < at + size; ++i) {
    if (!is_digit(text[i])) return -1;
    value = value * 10 + (text[i] - '0');
  }
  return value;
}

// Takes all leading digits as a fraction of `unit`, rounding down.
Duration take_fraction(std::string_view& text, Duration unit) {
  Duration millionths = 0;
  size_t count = 0;
  for (; count < text.size() && is_digit(text[count]); ++count) {
    if (count < 6) millionths = millionths * 10 + (text[count] - '0');
  }
  text.remove_prefix(count);
  return millionths * kMillionths[std::min<size_t>(count, 6)] * unit / kSecond;
}

// `hh:mm` starts at text[at].
std::optional<Time> add_clock(std::optional<Time> date, std::string_view text, size_t at) {
  const int hour = digits(text, at, 2);
  const int minute = digits(text, at + 3, 2);
  if (!date || hour < 0 || hour > 23 || minute < 0 || minute > 59 || text[at + 2] != ':') return {};
  return *date + hour * kHour + minute * kMinute;
}

std::optional<Time> make_date(int year, int month, int day) {
  if (year < 0 || month < 0 || day < 0) return std::nullopt;
  return start_of_date(year, static_cast<unsigned>(month), static_cast<unsigned>(day));
}

std::optional<Duration> parse_offset(std::string_view text) {
  if (text.starts_with("UTC") || text.starts_with("GMT")) text.remove_prefix(3);
  if (text.empty() || text == "Z" || text == "z" || text.starts_with("Z[")) return 0;
  // Go adds the zone's letters after its offset, and Java its name in brackets.
  const size_t end = text.find_first_of(" [");
  if (end != text.npos && digits(text, end + 1, 1) >= 0) return std::nullopt;
  text = text.substr(0, end);
  const int hours = digits(text, 1, 2);
  const bool with_minutes = text.size() == 5 || (text.size() == 6 && text[3] == ':');
  const int minutes = with_minutes ? digits(text, text.size() - 2, 2) : text.size() == 3 ? 0 : -1;
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return std::nullopt;
  if (text[0] != '+' && text[0] != '-') return std::nullopt;
  return (text[0] == '-' ? -1 : 1) * (hours * kHour + minutes * kMinute);
}

// 06/01/2026 and 1.6.26 start with the day in some countries and the month in others.
bool starts_with_short_date(std::string_view text) {
  for (int part = 0; part < 2; ++part) {
    const size_t size = text.find_first_of("/.-");
    if (size == 0 || size > 2 || digits(text, 0, size) < 0) return false;
    text.remove_prefix(size + 1);
  }
  return digits(text, 0, 2) >= 0;
}

// 202606011200 is also a number of milliseconds in 1976.
bool is_compact_date(std::string_view text) {
  const int year = digits(text, 0, 4);
  return year >= 1900 && year < 2200 && make_date(year, digits(text, 4, 2), digits(text, 6, 2));
}

bool mentions(std::string_view pattern, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return pattern.find(part) != pattern.npos; });
}

// In cctz, %Y takes every digit that follows, %z takes no colon, and Python's %f is unknown.
std::string spelled_for_cctz(std::string_view pattern) {
  std::string out;
  for (size_t at = 0; at < pattern.size(); ++at) {
    out += pattern[at];
    if (pattern[at] != '%' || at + 1 == pattern.size()) continue;
    const char letter = pattern[++at];
    out += letter == 'Y' ? "E4" : letter == 'z' ? "E" : letter == 'f' ? "E*" : "";
    out += letter;
  }
  return out;
}

std::string checked_pattern(std::string_view pattern) {
  if (!mentions(pattern, {"%Y", "%y", "%F", "%D", "%s", "%c", "%E4Y"})) {
    throw UsageError(fmt::format(
        "the time format {} has no year; write a strptime pattern such as '%d/%m/%Y %H:%M:%S', or "
        "epoch_s, epoch_ms, epoch_us or epoch_ns",
        quote(pattern)));
  }
  if (mentions(pattern, {"%Z"})) {
    throw UsageError(
        "%Z in a time format would be ignored, since letters such as CST name several zones; use "
        "%z for an offset, or write the letters as they stand and set the file's time zone");
  }
  if (!mentions(pattern, {"%d", "%e", "%F", "%D", "%s", "%c"})) {
    throw UsageError(
        fmt::format("the time format {} has no day of the month; write it as %d", quote(pattern)));
  }
  return spelled_for_cctz(pattern);
}

}  // namespace

struct TimeParser::Zone {
  cctz::time_zone rules;
};

TimeParser::TimeParser(const Calendar& calendar, std::string_view format) : calendar_(calendar) {
  Zone zone;
  cctz::load_time_zone(calendar.zone(), &zone.rules);
  zone_ = std::make_unique<const Zone>(zone);
  constexpr std::array<std::string_view, 4> kEpochs{"epoch_s", "epoch_ms", "epoch_us", "epoch_ns"};
  if (const auto* unit = std::ranges::find(kEpochs, format); unit != kEpochs.end()) {
    epoch_digits_ = 3 * static_cast<int>(unit - kEpochs.begin());
  } else if (!format.empty()) {
    pattern_ = checked_pattern(format);
  }
}

TimeParser::TimeParser(TimeParser&&) noexcept = default;
TimeParser::~TimeParser() = default;

void TimeParser::Minute::remember(std::string_view whole, size_t seconds, size_t digits,
                                  Time start) {
  if (whole.size() > text.size() || digits > 9) return;
  size = whole.copy(text.data(), text.size());
  seconds_at = seconds;
  fraction_digits = std::min<size_t>(digits, 6);
  fraction_unit = kMillionths[fraction_digits];
  minute = start;
  guards.fill(0x7f);
  const auto allow_digit = [&](size_t at, char most) {
    text[at] = '0';
    guards[at] = static_cast<char>(0x7f - most);
  };
  allow_digit(seconds, 5);
  allow_digit(seconds + 1, 9);
  for (size_t i = 0; i < digits; ++i) allow_digit(seconds + 3 + i, 9);
}

ParsedTime TimeParser::parse_anew(std::string_view text) {
  if (!pattern_.empty()) return parse_pattern(pattern_, text);
  if (epoch_digits_ >= 0) return parse_epoch(trimmed(text));
  if (text.size() >= 10 && is_digit(text[0]) && is_digit(text.back() == 'Z' ? '0' : text.back())) {
    if (text[4] == text[7] && (text[4] == '-' || text[4] == '/')) return parse_iso(text);
    if (text[2] == '/' && text[6] == '/') return parse_log_time(text);
    if (const ParsedTime epoch = parse_epoch(text); epoch.fault == TimeFault::kNone) return epoch;
  }
  return parse_rare(text);
}

ParsedTime TimeParser::parse_rare(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  if (text.size() > 100) return kUnreadable;
  if (starts_with_short_date(text)) return kAmbiguous;
  if (text.size() >= 10 && text[4] == text[7] && digits(text, 0, 4) >= 0 && !is_digit(text[4])) {
    return parse_iso(text);
  }
  if (text.size() >= 10 && text[2] == '/' && text[6] == '/') return parse_log_time(text);
  if (parse_number(text)) return parse_epoch(text);

  std::string spelled(text);
  for (const char* name : {" GMT", " UTC"}) {
    if (const size_t at = spelled.find(name); at != std::string::npos) {
      spelled.replace(at, 4, " +0000");
    }
  }
  for (const char* pattern : kNamedMonthPatterns) {
    const ParsedTime parsed = parse_pattern(spelled_for_cctz(pattern), spelled);
    if (parsed.fault == TimeFault::kNone) return parsed;
  }
  return kUnreadable;
}

ParsedTime TimeParser::parse_iso(std::string_view text) {
  const auto date = make_date(digits(text, 0, 4), digits(text, 5, 2), digits(text, 8, 2));
  if (date && text.size() == 10) return finish(*date, text, text.size());
  const std::optional<Time> minute = add_clock(date, text, 11);
  if (!minute || (text[10] != 'T' && text[10] != ' ' && text[10] != 't' && text[10] != '_'))
    return kUnreadable;
  return finish(*minute, text, kIsoMinuteSize);
}

ParsedTime TimeParser::parse_log_time(std::string_view text) {
  if (text.size() < kLogMinuteSize) return kUnreadable;
  constexpr std::string_view kMonths = "jan feb mar apr may jun jul aug sep oct nov dec";
  const size_t month = kMonths.find(lower_case(text.substr(3, 3)));
  if (month % 4 != 0 || (text[11] != ':' && text[11] != ' ')) return kUnreadable;
  const auto date =
      make_date(digits(text, 7, 4), static_cast<int>(month / 4) + 1, digits(text, 0, 2));
  const std::optional<Time> minute = add_clock(date, text, 12);
  return minute ? finish(*minute, text, kLogMinuteSize) : kUnreadable;
}

ParsedTime TimeParser::finish(Time local_minute, std::string_view text, size_t at) {
  std::string_view rest = text.substr(at);
  Duration within = 0;
  size_t fraction_digits = 0;
  const bool has_seconds = rest.starts_with(':');
  if (has_seconds) {
    const int second = digits(rest, 1, 2);
    if (second < 0 || second > 60) return kUnreadable;
    rest.remove_prefix(3);
    within = second * kSecond;
    if (rest.size() > 1 && (rest[0] == '.' || rest[0] == ',') && is_digit(rest[1])) {
      rest.remove_prefix(1);
      const size_t before = rest.size();
      within += take_fraction(rest, kSecond);
      fraction_digits = before - rest.size();
    }
  }
  rest = trimmed(rest);
  const std::optional<Duration> offset = rest.empty() ? 0 : parse_offset(rest);
  if (!offset) return kUnreadable;
  const Time minute = rest.empty() ? calendar_.from_local(local_minute) : local_minute - *offset;
  if (has_seconds) last_.remember(text, at + 1, fraction_digits, minute);
  return {minute + std::min(within, kMinute - 1)};  // A leap second stays in its minute.
}

ParsedTime TimeParser::parse_epoch(std::string_view text) const {
  std::string_view rest = text;
  uint64_t whole = 0;
  size_t size = 0;
  for (; size < std::min<size_t>(rest.size(), 19) && is_digit(rest[size]); ++size) {
    whole = whole * 10 + static_cast<uint64_t>(rest[size] - '0');
  }
  rest.remove_prefix(size);
  // Undeclared, the unit is the one that puts the time between 1973 and 5138.
  int guess = 0;
  for (uint64_t limit = 100'000'000'000; guess < 9 && whole >= limit; limit *= 1000) guess += 3;
  const int unit_digits = epoch_digits_ >= 0 ? epoch_digits_ : guess;
  const Duration unit = unit_digits == 0 ? kSecond : unit_digits == 3 ? 1000 : 1;
  if (unit_digits == 9) whole /= 1000;
  Duration fraction = 0;
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    fraction = take_fraction(rest, unit);
  }
  if (size == 0 || !rest.empty()) {
    const std::optional<double> number = parse_number(text);
    if (!number || std::signbit(*number) || *number >= 1e19) return kUnreadable;
    return parse_epoch(fmt::format("{:.6f}", *number));
  }
  if (epoch_digits_ < 0 &&
      (whole < 100'000'000 || ((size == 12 || size == 14 || size == 17) && is_compact_date(text))))
    return kAmbiguous;
  if (whole > static_cast<uint64_t>(kYear10000 / unit)) return kUnreadable;
  return {static_cast<Time>(whole) * unit + fraction};
}

ParsedTime TimeParser::parse_pattern(const std::string& pattern, std::string_view text) const {
  cctz::time_point<std::chrono::duration<int64_t>> seconds;
  cctz::time_point<std::chrono::microseconds> exact;
  const std::string input(text);
  // Whole seconds first: a huge year would overflow microseconds.
  if (!cctz::parse(pattern, input, zone_->rules, &seconds) ||
      seconds.time_since_epoch().count() > kYear10000 / kSecond ||
      seconds.time_since_epoch().count() < -kYear10000 / kSecond) {
    return kUnreadable;
  }
  cctz::parse(pattern, input, zone_->rules, &exact);
  return {exact.time_since_epoch().count()};
}

}  // namespace sketchdb
