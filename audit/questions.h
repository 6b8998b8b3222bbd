// The questions of an audit, as SQL.
#pragma once

#include <random>

#include "audit/rows.h"
#include "store/snapshot.h"

namespace sketchdb {

// One aggregate, asked about every scope.
struct Probe {
  std::string sql;                     // Where an operand differs by scope, a word stands for it.
  const SketchSpec* sketch = nullptr;  // Null for count(*).
  Question question;
};

// A scope, and what fills in the operands of the probes about it.
struct Inquiry {
  Scope scope;
  Time divide = 0;  // Two conditions are the times before this, and those from it on.
  std::map<std::string, std::string> keys;  // For a field, the value to look up.
};

// One or more for each sketch that a query would use. They point into `schema`.
std::vector<Probe> make_probes(const Schema& schema);

// In turn: all that is kept, whole buckets of a tier, and ranges that cut through cells. Each
// starts near a real event, so that few are empty.
Inquiry make_inquiry(size_t turn, Snapshot& file, ExactRows& rows, std::mt19937_64& random);

// With `grouped`, the dimensions are also grouped by, which takes another path to the same answer.
std::string make_sql(const std::vector<Probe>& probes, const Inquiry& inquiry, bool grouped,
                     const Calendar& calendar);

}  // namespace sketchdb
