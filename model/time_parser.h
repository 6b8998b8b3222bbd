// Reads the usual spellings of a time. Remembers the last minute it read, so each thread has its
// own.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "model/calendar.h"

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
  TimeParser(const Calendar& calendar, std::string format);
  TimeParser(TimeParser&&) noexcept;
  ~TimeParser();

  ParsedTime parse(std::string_view text);

 private:
  struct Zone;

  ParsedTime parse_iso(std::string_view text);
  ParsedTime parse_log_time(std::string_view text);
  ParsedTime parse_epoch(std::string_view text) const;
  ParsedTime parse_pattern(const std::string& pattern, std::string_view text) const;
  ParsedTime parse_rare(std::string_view text);
  // Adds what follows the minute: seconds, a fraction and a zone, each optional.
  ParsedTime finish(Time local_minute, std::string_view rest) const;

  const Calendar& calendar_;
  std::unique_ptr<const Zone> zone_;
  std::string pattern_;
  int epoch_digits_ = -1;  // Digits of a declared epoch unit below a second.
  std::array<char, 17> last_prefix_{};
  Time last_minute_ = 0;
};

}  // namespace sketchdb
