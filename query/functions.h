// The aggregate functions: their spellings, their arguments, and the sketch that answers each.
#pragma once

#include "query/names.h"

namespace sketchdb {

struct AggregateCall {
  std::vector<size_t>
      sketches;  // Places of those that can answer, the best first; none for a count.
  Question question;
  // One, or one for each of two conditions.
  std::vector<std::optional<Expression>> filters;
};

// Throws SqlError, saying what to write instead.
AggregateCall resolve_call(const Expression& call, const Names& names, const Schema& schema);

}  // namespace sketchdb
