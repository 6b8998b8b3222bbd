// Chooses the fewest cells that answer a query: the coarsest tier wherever no condition or group
// edge cuts its bucket, and finer ones, while they are kept, where one does.
#pragma once

#include <algorithm>
#include <utility>

#include "query/plan.h"
#include "store/state.h"

namespace sketchdb {

// Time, split at each instant where one of a query's conditions can change.
class Segments {
 public:
  explicit Segments(const Plan& plan);

  const std::vector<Time>& cuts() const { return cuts_; }

  // Calls `visit` on each part of `span`, in order. Every condition is constant within a part.
  template <typename Visit>
  void split(Span span, Visit visit) const {
    auto cut = std::upper_bound(cuts_.begin(), cuts_.end(), span.from);
    for (; cut != cuts_.end() && *cut < span.to; ++cut)
      visit(Span{std::exchange(span.from, *cut), *cut});
    if (!span.empty()) visit(span);
  }

 private:
  std::vector<Time> cuts_;
};

struct Stretch {
  size_t tier;
  Span starts;
};

// Whether each bucket of `tier` lies within one bucket of `period`.
bool nests_in(const Tier& tier, Period period);

// In order of time. Each event that can pass WHERE is in exactly one cell of these stretches.
std::vector<Stretch> cover(const Plan& plan, const Segments& segments, const Schema& schema,
                           const Calendar& calendar, const State& state);

}  // namespace sketchdb
