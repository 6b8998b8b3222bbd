// A query's answers.
#pragma once

#include <variant>

#include "query/plan.h"

namespace sketchdb {

// Stands for each dimension in the row of the events past the tuple cap.
struct OverflowKey {};

// A dimension's value (empty for NULL), the start of a time bucket, or an aggregate.
using Datum = std::variant<std::string, Time, OverflowKey, Answer>;
using Row = std::vector<Datum>;

struct CellsRead {
  Duration width = 0;
  uint64_t cells = 0;
};

struct Result {
  explicit Result(Calendar zone) : calendar(std::move(zone)) {}

  Calendar calendar;
  std::vector<Column> columns;
  std::vector<Row> rows;
  bool grouped = false;
  Period period;  // Of the time keys.
  std::vector<std::string> notes;
  std::vector<CellsRead> tiers_read;  // One for each tier.
  uint64_t bytes_read = 0;

  uint64_t cells_read() const;
  // Adds a note unless it is there already.
  void note(std::string text);
};

}  // namespace sketchdb
