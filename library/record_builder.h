// Writes callers' events down as the records that a format would have picked out of lines.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "include/sketchdb/key_value.h"
#include "model/time.h"
#include "sources/formats/records.h"

namespace sketchdb {

class RecordBuilder {
 public:
  // The first of `keys` is the time's, which is written in microseconds.
  RecordBuilder(std::vector<std::string> keys, bool ignore_unknown_keys);

  // The records must not be full. After a UsageError they lack the event, and must be cleared
  // before the next.
  void add(Time time, std::span<const KeyValue> event);

  Records& records() { return records_; }

 private:
  size_t place_of(std::string_view key, size_t turn);
  size_t find_key(std::string_view key) const;
  std::string_view text_of(const KeyValue& part);
  template <typename Number>
  std::string_view digits_of(Number number);

  std::vector<std::string> keys_;
  bool ignore_unknown_keys_;
  Records records_;
  // Of the last event's keys. The next nearly always has the same, in the same order.
  std::vector<size_t> last_places_;
};

}  // namespace sketchdb
