// Cuts a line at the fixed text of one log format. Immutable once made.
#pragma once

#include <span>

#include "model/arena.h"
#include "sources/formats/log_format.h"

namespace sketchdb {

class Scanner {
 public:
  // The key `ts` is the format's time, whichever variable that is.
  Scanner(const LogFormat& format, const std::vector<std::string>& keys);

  // Fills the values of the keys, still escaped, from a padded line. Returns how many variables
  // fitted; the line fits if that is all of them.
  size_t scan(std::string_view line, std::string_view* values, Arena& arena) const;

  size_t size() const { return steps_.size(); }
  const std::string& name(size_t variable) const { return steps_[variable].variable.name; }
  std::vector<std::string> keys() const;

 private:
  enum class Shape : uint8_t {
    kAny,
    kQuoted,
    kWord,
    kDigits,
    kAddress,
    kIdent,
    kList,
    kLogTime,
    kBeforeLogTime,
    kBeforePath,
    kBeforePort,
    kRequest,
    kSpacedTime
  };

  struct Step {
    LogVariable variable;
    Shape shape = Shape::kAny;
    bool last = false;
    bool is_time = false;
    int place = -1;  // Among the keys.
    int time_place = -1;
    uint64_t after_start = 0;  // The first 8 bytes of the text that follows, under the mask.
    uint64_t after_mask = 0;
  };

  static bool is_followed(const Step& step, std::string_view rest, size_t at);
  static Shape shape_of(const LogFormat& format, size_t index);
  // The size of the value that `rest` starts with, or npos.
  static size_t measure(const Step& step, std::string_view rest);
  static size_t measure_loosely(const Step& step, std::string_view rest);

  std::string start_;
  std::vector<Step> steps_;
};

}  // namespace sketchdb
