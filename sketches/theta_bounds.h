#pragma once

#include "sketches/answer.h"

namespace sketchdb {

// The size of a set of which `sampled` items were kept, each with probability `rate`. The 95%
// interval inverts the binomial distribution, so it holds for a sample of a few items, or of none.
Interval size_from_sample(size_t sampled, double rate);

}  // namespace sketchdb
