// A condition on named values and on the event time, in SQL's three-valued logic.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "model/expression.h"
#include "model/time.h"

namespace sketchdb {

// The results that a condition can have, where its values are not all known.
struct Outcomes {
  bool can_be_true = false;
  bool can_be_false = false;
  bool can_be_null = false;

  bool is_true() const { return can_be_true && !can_be_false && !can_be_null; }
};

// What the names in a predicate mean. Each function throws SqlError on what it cannot accept.
struct Vocabulary {
  // A name's place among the values, or nothing for the event time.
  std::function<std::optional<size_t>(const Expression& name)> place_of;
  // The instant that the event time is compared with.
  std::function<Time(const Expression& constant)> instant;
  // Whether something other than a name is a condition by itself. May be left out.
  std::function<bool(const Expression& call)> is_yes_or_no{};
};

// Immutable once made, and so safe to share between threads.
class Predicate {
 public:
  // Always true.
  Predicate() = default;
  Predicate(const Expression& condition, const Vocabulary& vocabulary);

  bool is_trivial() const { return !root_; }

  // The same, AND the time lies in `window`.
  Predicate within(Span window) const;

  // An empty value is NULL.
  Outcomes test(std::span<const std::string_view> values, Time time) const;
  // For any values at all.
  Outcomes test_time(Time time) const;

  // The instants at which the result can change, in no order.
  const std::vector<Time>& cuts() const { return cuts_; }

  struct Node;

 private:
  std::shared_ptr<const Node> root_;
  std::vector<Time> cuts_;
};

}  // namespace sketchdb
