// The groups of a query, and the rows that they become. Holds the pools of one time bucket at once.
#pragma once

#include <unordered_map>

#include "query/answerer.h"
#include "query/arrange.h"
#include "query/limits.h"

namespace sketchdb {

class Groups {
 public:
  using Group = std::vector<Pool>;  // One for each of the plan's pools.

  Groups(const Plan& plan, const Answerer& answerer, const CellMaker& maker, QueryBudget& budget);

  // Bytes held by its sketches. Whoever adds to a group books their growth.
  static size_t memory(const Group& group);

  // All time, until enter() is called.
  Span bucket() const { return bucket_; }
  // Turns the groups so far into rows, and begins a later bucket.
  void enter(Span bucket);

  // The group of a cell in this bucket. `tuple` holds its values, unless it is an overflow cell.
  Group& of(const CellHead& cell, std::span<const std::string_view> tuple);

  std::vector<Row> finish();

 private:
  Datum evaluate(const Formula& formula, std::string_view key,
                 const std::vector<Answer>& answers) const;
  void emit(const std::string& key, const Group& group);
  void finish_bucket();

  const Plan& plan_;
  const Answerer& answerer_;
  const CellMaker& maker_;
  QueryBudget& budget_;
  Span bucket_ = kAllTime;
  std::unordered_map<std::string, Group> groups_;  // By the tuple of the grouped dimensions.
  std::vector<GroupRow> rows_;
  size_t values_ = 0;
};

}  // namespace sketchdb
