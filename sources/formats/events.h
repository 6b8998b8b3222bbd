#pragma once

#include "model/time.h"
#include "sketches/sketch.h"
#include "sources/formats/records.h"

namespace sketchdb {

template <typename T>
using ColumnOf = std::array<T, Records::kMost>;

// A run of events, by column. All text is padded, and lasts until the reader's next run.
struct Events {
  size_t size = 0;
  ColumnOf<Time> times{};
  ColumnOf<std::string_view> tuples;
  std::vector<ColumnOf<Item>> fields;  // One for each of the schema's.
};

struct FieldTally {
  uint64_t present = 0;
  uint64_t bad = 0;  // There but not of the field's type, and so treated as missing.
  std::string bad_example;
};

}  // namespace sketchdb
