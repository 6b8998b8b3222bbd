#include "sketches/kinds.h"

#include <algorithm>

#include "sketches/histogram.h"
#include "sketches/hll.h"
#include "sketches/kll.h"
#include "sketches/stats.h"
#include "sketches/topk.h"

namespace sketchdb {
namespace {

template <typename T>
std::unique_ptr<Sketch> make(const SketchParams& params) {
  return std::make_unique<T>(params);
}

}  // namespace

bool Kind::answers(Measure measure) const {
  return std::find(measures.begin(), measures.end(), measure) != measures.end();
}

std::span<const Kind> kinds() {
  using enum Measure;
  using enum Reads;
  using enum Bound;
  static const std::vector<Kind> table{
      {"distinct", kIdentity, false, k95, {"p", 7, 14, 21}, {kDistinct}, make<Hll>},
      {"histogram", kNumber, false, kCertain, {"scale", 0, 5, 10}, {kPercentile}, make<Histogram>},
      {"quantile", kNumber, false, k95, {"k", 8, 200, 65535}, {kPercentile}, make<Kll>},
      {"topk", kText, true, kCertain, {"k", 1, 100, 100'000}, {kTop}, make<TopK>},
      {"stats", kNumber, false, kExact, {}, {kSum, kAvg, kMin, kMax}, make<Stats>},
  };
  return table;
}

}  // namespace sketchdb
