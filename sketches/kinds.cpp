#include "sketches/kinds.h"

#include <algorithm>

#include "sketches/bloom.h"
#include "sketches/frequency.h"
#include "sketches/histogram.h"
#include "sketches/hll.h"
#include "sketches/hll_postgres.h"
#include "sketches/hll_redis.h"
#include "sketches/kll.h"
#include "sketches/stats.h"
#include "sketches/tdigest.h"
#include "sketches/theta.h"
#include "sketches/topk.h"

namespace sketchdb {
namespace {

template <typename T>
Kind kind(std::string_view name, SizeRange size, std::vector<const Measure*> measures, Bound bound,
          Slack slack, std::string_view system = {}) {
  const auto make = [](const SketchParams& params) -> std::unique_ptr<Sketch> {
    return std::make_unique<T>(params);
  };
  // A hash profile is named after the system whose hash it has.
  const std::string_view hash = system == kDataSketches ? std::string_view() : system;
  return {name, hash,   size, std::move(measures), bound, slack, system, T::kReads, T::kTakesWeight,
          make, fold<T>};
}

}  // namespace

bool Kind::answers(const Measure& measure) const {
  return std::ranges::count(measures, &measure) > 0;
}

std::span<const Kind> kinds() {
  using enum Bound;
  static const std::vector<Kind> table{
      kind<Hll>("distinct", {"p", 7, 14, 21}, {&kDistinct}, k95, Slack::kCommonBytes,
                kDataSketches),
      kind<RedisHll>("distinct", {"p", 14, 14, 14}, {&kDistinct}, k95, Slack::kCommonBytes,
                     "redis"),
      kind<PostgresHll>("distinct", {"p", 7, 11, 17}, {&kDistinct}, k95, Slack::kCommonBytes,
                        "postgres"),
      kind<Histogram>("histogram", {"scale", 0, 5, 10}, {&kPercentile}, kCertain, Slack::kNone),
      kind<Kll>("quantile", {"k", 8, 200, 65535}, {&kPercentile}, k95, Slack::kBoth, kDataSketches),
      kind<TopK>("topk", {"k", 1, 100, 100'000}, {&kTop}, kCertain, Slack::kRepeatedRuns,
                 kDataSketches),
      kind<Stats>("stats", {}, {&kSum, &kAvg, &kMin, &kMax}, kExact, Slack::kNone),
      kind<Theta>("set", {"k", 16, 4096, 1 << 20}, {&kDistinct, &kIntersect, &kDifference}, k95,
                  Slack::kNone, kDataSketches),
      kind<Frequency>("frequency", {}, {&kFrequency}, k99, Slack::kCommonBytes),
      kind<Bloom>("bloom", {"keys", 16, 100'000, 10'000'000}, {&kMightContain}, kOneSided,
                  Slack::kCommonBytes, kDataSketches),
      kind<TDigest>("tdigest", {"k", 10, 200, 10'000}, {&kPercentile}, kNone, Slack::kBoth,
                    kDataSketches),
  };
  return table;
}

const Kind* find_kind(std::string_view name, std::string_view hash) {
  for (const Kind& kind : kinds()) {
    if (kind.name == name && kind.hash == hash) return &kind;
  }
  return nullptr;
}

}  // namespace sketchdb
