// Turns lines into events: the schema's format, then its time, fields, `where` and tuple.
// Each thread has its own.
#pragma once

#include <deque>
#include <map>

#include "model/time_parser.h"
#include "sources/formats/field_reader.h"
#include "sources/formats/format.h"

namespace sketchdb {

// What became of some records.
struct Reading {
  size_t passed = 0;             // Records that are now events, or that `where` skipped.
  std::optional<Reason> reason;  // Why the one after those cannot be used, unless they were all.
  std::string_view time;         // As that one has it.
  size_t stand_ins = 0;          // Of those that passed, how many had no time of their own.
};

using StandIn = std::function<Time(size_t row)>;

class EventReader {
 public:
  // Both must outlive it. Throws UsageError on a format that cannot give what the schema needs.
  EventReader(const Schema& schema, const Calendar& calendar);

  // What to ask of the format.
  const std::vector<std::string>& keys() const { return keys_; }

  // Fills events() from the records that start at `first`. A source's `now` bounds its events.
  // `stand_in` gives a missing time, by the row from `first`.
  Reading read(const Records& records, size_t first, Time now, const StandIn& stand_in = {});
  const Events& events() const { return events_; }

  // For each field in use, counted since the last call.
  std::map<std::string, FieldTally> take_tallies();

 private:
  KeyPlacer key_placer();
  Reading read_times(const RunOfRows& run, Time now, const StandIn& stand_in);
  void apply_where();
  void write_tuples();

  const Schema& schema_;
  std::optional<std::vector<std::string>> offered_;
  std::vector<std::string> keys_;
  TimeParser times_;
  FieldSource time_source_;
  std::deque<FieldReader> fields_;
  RowTest where_;
  std::vector<size_t> dims_;
  Arena arena_;
  Events events_;
};

// Completes a schema, and throws UsageError unless lines can be read with it.
Schema ready_to_read(Schema schema);

}  // namespace sketchdb
