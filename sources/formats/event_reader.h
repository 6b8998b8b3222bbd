// Turns the values that a format found into events: times, tuples and canonical fields.
// Each thread has its own.
#pragma once

#include <optional>

#include "model/time_parser.h"
#include "sources/formats/format.h"

namespace sketchdb {

// A run of events, by column. All text is padded, and lasts until the reader's next run.
struct Events {
  template <typename T>
  using Column = std::array<T, Records::kMost>;

  size_t size = 0;
  Column<Time> times{};
  Column<std::string_view> tuples;
  std::vector<Column<Item>> fields;  // One for each of the schema's.
};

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

  // Fills events() from the records that start at `first`. Stops at one that cannot be used, and
  // says why. A source's `now` bounds its events.
  std::optional<Reason> read(const Records& records, size_t first, Time now);
  const Events& events() const { return events_; }

  // One for each of the schema's fields, counted since the last call.
  std::vector<FieldTally> take_tallies();

 private:
  struct Rule {
    size_t field;
    size_t key;
    FieldType type;
    int shift;
    FieldUse use;
  };

  std::optional<Reason> read_times(const Records& records, size_t first, Time now);
  // `convert` fills an item, and returns false where the value is not of the field's type.
  template <typename Convert>
  void read_column(const Rule& rule, const Records& records, size_t first, Convert convert);
  void set_aside(std::string_view raw, const Rule& rule, Item& item);
  void read_field(const Rule& rule, const Records& records, size_t first);
  template <typename Number>
  void set_key(Number value, Item& item);
  void write_tuples();

  TimeParser times_;
  std::vector<std::string> keys_;
  std::vector<Rule> rules_;
  std::vector<size_t> dims_;
  std::vector<FieldTally> tallies_;
  Arena arena_;
  std::string scratch_;
  Events events_;
};

}  // namespace sketchdb
