// Turns a pool into an aggregate's answer, allowing for what the file cannot know: expired time,
// gaps, and events folded without the sketch.
#pragma once

#include "query/cover.h"
#include "query/pool.h"
#include "query/result.h"
#include "store/snapshot.h"

namespace sketchdb {

class Answerer {
 public:
  // Adds notes to `result`.
  Answerer(Snapshot& file, const Plan& plan, const Segments& segments, Result& result);

  // `bucket` is the group's time: all of it, unless the query groups by time.
  Answer answer(const Aggregate& aggregate, std::span<const Pool> pools, Span bucket) const;

  // These two say why the cells fall short of the question, or return an empty string.
  std::string expired(const Predicate& filter, Span bucket) const;
  std::string incomplete(const Pool& pool, size_t slot, const SketchSpec& spec) const;

  // Whether an answer was NULL for want of a sketch that the field has a spare for.
  bool wants_spares() const { return wants_spares_; }

 private:
  // Whether an event within `span` could count towards an aggregate with this filter.
  bool asks_about(const Predicate& filter, Span span) const;
  // Why nothing can be said of this time, or an empty string.
  std::string unknowable(const Predicate& filter, Span bucket) const;
  Answer ask_sketch(const Aggregate& aggregate, std::span<const Pool> pools) const;
  Answer without_values(const Measure& measure, const SketchSpec& spec, uint64_t events) const;

  Snapshot& file_;
  const Plan& plan_;
  const Segments& segments_;
  std::vector<Gap> gaps_;
  mutable bool wants_spares_ = false;
};

}  // namespace sketchdb
