// Turns the range that a reader of the page asks for into one that the kept cells can answer.
#pragma once

#include "store/snapshot.h"

namespace sketchdb {

// Any of them may be empty. With none, the range is all that is kept.
struct RangeWish {
  std::string last;  // A length of time, which takes the place of `from` and `to`.
  std::string from;
  std::string to;
  std::string step;
};

struct Timeline {
  Span range;                      // Empty if the file keeps no event.
  std::string step;                // As time_bucket takes it.
  std::vector<std::string> steps;  // All that would do, from the finest.
  std::vector<std::string> notes;
};

// The range grows to whole steps, so that it cuts no cell. Throws UsageError.
Timeline plan_timeline(Snapshot& file, const RangeWish& wish, Time now);

}  // namespace sketchdb
