// Turns the values that a format found into an event: a time, a tuple and canonical fields.
// Each thread has its own.
#pragma once

#include <cmath>
#include <optional>

#include "model/time_parser.h"
#include "sources/formats/format.h"

namespace sketchdb {

// Its views last until the reader's next line.
struct Event {
  Time time = 0;
  std::string_view tuple;
  std::vector<Item> fields;  // One for each of the schema's. A missing number is NaN.
};

inline bool has_value(const Item& item, Reads reads) {
  return reads == Reads::kNumber ? !std::isnan(item.number) : !item.text.empty();
}

struct FieldTally {
  uint64_t missing = 0;
  uint64_t bad = 0;  // Present but not of the field's type, and so treated as missing.
  std::string bad_example;
};

class EventReader {
 public:
  // Both must outlive it.
  EventReader(const Schema& schema, const Calendar& calendar);

  // What to ask of the format. The time's key comes first.
  const std::vector<std::string>& keys() const { return keys_; }

  // Fills event(), or says why the line cannot be used. A source's `now` bounds its events.
  std::optional<Reason> read(std::span<const std::string_view> values, Time now);
  const Event& event() const { return event_; }

  // One for each of the schema's fields, counted since the last call.
  std::vector<FieldTally> take_tallies();

 private:
  struct Rule {
    size_t field;
    size_t key;
    FieldType type;
    int shift;
    bool as_key;
    bool as_number;
    std::string scratch;
    uint64_t word = 0;  // The bytes that stand for a number when it is hashed.
  };

  // Returns false on a value of the wrong type.
  static bool convert(Rule& rule, std::string_view raw, Item& item);
  void write_tuple();

  TimeParser times_;
  std::vector<std::string> keys_;
  std::vector<Rule> rules_;
  std::vector<size_t> dims_;
  std::vector<FieldTally> tallies_;
  std::vector<uint8_t> tuple_;
  Event event_;
};

}  // namespace sketchdb
