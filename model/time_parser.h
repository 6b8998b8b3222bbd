// Reads the usual spellings of a time. Remembers the last minute it read, so each thread has its
// own.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "model/calendar.h"
#include "sketches/bytes.h"

namespace sketchdb {

enum class TimeFault : uint8_t { kNone, kUnreadable, kAmbiguous };

struct ParsedTime {
  Time time = 0;
  TimeFault fault = TimeFault::kNone;
};

class TimeParser {
 public:
  // `format` is empty for the usual spellings; epoch_s, epoch_ms, epoch_us or epoch_ns; or a
  // strptime pattern. Throws UsageError on one that cannot give a date. `calendar` must outlive
  // this.
  TimeParser(const Calendar& calendar, std::string_view format);
  TimeParser(TimeParser&&) noexcept;
  ~TimeParser();

  ParsedTime parse(std::string_view text) {
    const std::optional<Duration> within = last_.read(text);
    return within ? ParsedTime{last_.minute + *within} : parse_anew(text);
  }

 private:
  struct Zone;

  // The last time read. The next is nearly always the same but for the digits of its seconds.
  struct Minute {
    std::array<char, 48> text{};  // With zeros for those digits.
    // Added to a byte's difference from `text`, this sets its top bit if it differs too much.
    std::array<char, 48> guards{};
    size_t size = SIZE_MAX;
    size_t seconds_at = 0;
    size_t fraction_digits = 0;  // Down to microseconds.
    Duration fraction_unit = 0;
    Time minute = 0;

    // The time since the minute began, if `next` differs only in that.
    std::optional<Duration> read(std::string_view next) const {
      if (next.size() != size) return std::nullopt;
      const auto misfits = [&](size_t at) {
        const uint64_t difference = load<uint64_t>(next.data() + at) ^ load<uint64_t>(&text[at]);
        return difference | (difference + load<uint64_t>(&guards[at]));
      };
      uint64_t misfit = misfits(0) | misfits(8) | misfits(size - 8);
      for (size_t at = 16; at + 8 < size; at += 8) misfit |= misfits(at);
      if ((misfit & 0x8080808080808080U) != 0) return std::nullopt;
      const char* seconds = next.data() + seconds_at;
      Duration within = (seconds[0] - '0') * 10 + (seconds[1] - '0');
      for (size_t i = 0; i < fraction_digits; ++i) within = within * 10 + (seconds[3 + i] - '0');
      return within * fraction_unit;
    }
    void remember(std::string_view whole, size_t seconds, size_t digits, Time start);
  };

  ParsedTime parse_anew(std::string_view text);

  ParsedTime parse_iso(std::string_view text);
  ParsedTime parse_log_time(std::string_view text);
  ParsedTime parse_epoch(std::string_view text) const;
  ParsedTime parse_pattern(const std::string& pattern, std::string_view text) const;
  ParsedTime parse_rare(std::string_view text);
  // Adds what follows the minute, from text[at] on: seconds, a fraction and a zone, each optional.
  ParsedTime finish(Time local_minute, std::string_view text, size_t at);

  const Calendar& calendar_;
  std::unique_ptr<const Zone> zone_;
  std::string pattern_;
  int epoch_digits_ = -1;  // Digits of a declared epoch unit below a second.
  Minute last_;
};

}  // namespace sketchdb
