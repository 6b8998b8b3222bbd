// A query with every name resolved: which cells to pool, and what to work out from the pools.
#pragma once

#include <optional>
#include <vector>

#include "model/calendar.h"
#include "model/predicate.h"
#include "model/schema.h"

namespace sketchdb {

// The cells of a group that pass one FILTER, and the sketches of theirs that are needed.
struct PoolPlan {
  Predicate filter;
  std::vector<size_t> sketches;  // Places in the schema.
};

// What an aggregate reads of one pool.
struct Tap {
  size_t pool = 0;
  size_t slot = 0;  // A place in the pool's sketches.
};

struct Aggregate {
  std::vector<Tap> taps;         // One, or one for each of two conditions.
  std::optional<size_t> sketch;  // A place in the schema, or nothing for a count.
  Question question;
  // The field's other sketches that can answer, and once tap_spares() has run, the same of each.
  std::vector<size_t> spare_sketches = {};
  std::vector<Aggregate> spares = {};
};

// An expression over one group.
struct Formula {
  enum Kind : uint8_t { kDimension, kTime, kAggregate, kConstant, kArithmetic };

  Kind kind = kConstant;
  size_t index = 0;  // Of the dimension in the schema, or of the aggregate in the plan.
  double constant = 0;
  char symbol = 0;
  std::vector<Formula> operands;

  bool is_key() const { return kind == kDimension || kind == kTime; }
};

struct Column {
  enum Shape : uint8_t { kText, kNumber, kTime, kInterval, kRanking };

  std::string name;
  Shape shape = kText;
  std::string unit;
  bool whole = false;      // Its values are counts.
  bool yes_or_no = false;  // Its values are 1 and 0.
};

struct Ordering {
  size_t formula = 0;
  bool descending = false;
  bool nulls_first = false;
};

struct Plan {
  Predicate where;
  std::vector<size_t> group_dims;
  std::optional<Period> group_period;
  std::string_view group_period_source;  // In the SQL, for refusals.
  std::vector<PoolPlan> pools;
  std::vector<Aggregate> aggregates;

  // First those of `columns`, then those that only HAVING and ORDER BY use.
  std::vector<Formula> formulas;
  std::vector<Column> columns;
  Predicate having;  // On the text of the formulas' values.
  std::vector<Ordering> order;
  std::optional<size_t> limit;
  size_t offset = 0;
};

// `sql` must outlive the plan. Throws SqlError.
Plan make_plan(std::string_view sql, const Schema& schema, const Calendar& calendar, Time now);

// Has the spare sketches pooled too, which costs time and is seldom needed.
void tap_spares(Plan& plan);

}  // namespace sketchdb
