#include "query/cover.h"

namespace sketchdb {
namespace {

struct Coverer {
  const Plan& plan;
  const Segments& segments;
  const Schema& schema;
  const Calendar& calendar;
  const State& state;
  std::vector<Stretch> stretches;

  // Takes the buckets of `span` that hold some time at which WHERE can be true.
  void take(size_t tier, Span span) {
    const Period period = schema.tiers[tier].period();
    segments.split(span, [&](Span part) {
      if (!plan.where.test_time(part.from).can_be_true) return;
      if (part.from != span.from) part.from = calendar.bucket(part.from, period).from;
      if (!stretches.empty() && stretches.back().tier == tier &&
          stretches.back().starts.to >= part.from) {
        stretches.back().starts.to = part.to;
      } else {
        stretches.push_back({tier, part});
      }
    });
  }

  // `span` starts and ends on edges of the tier's buckets.
  void descend(size_t tier, Span span) {
    if (span.empty()) return;
    if (tier == 0) return take(0, span);
    const TierMarks& children = state.marks[tier - 1];
    Time at = std::clamp(children.complete_from, span.from, span.to);
    take(tier, {span.from, at});

    const bool usable = !plan.group_period || nests_in(schema.tiers[tier], *plan.group_period);
    const Time rolled_to = usable ? std::clamp(children.rolled_to, at, span.to) : at;
    const std::vector<Time>& cuts = segments.cuts();
    for (auto cut = std::ranges::upper_bound(cuts, at); cut != cuts.end() && *cut < rolled_to;
         ++cut) {
      const Span bucket = calendar.bucket(*cut, schema.tiers[tier].period());
      if (bucket.from == *cut || bucket.from < at) continue;
      take(tier, {at, bucket.from});
      descend(tier - 1, bucket);
      at = bucket.to;
    }
    take(tier, {at, rolled_to});
    descend(tier - 1, {rolled_to, span.to});
  }
};

}  // namespace

Segments::Segments(const Plan& plan) : cuts_(plan.where.cuts()) {
  for (const PoolPlan& pool : plan.pools) {
    cuts_.insert(cuts_.end(), pool.filter.cuts().begin(), pool.filter.cuts().end());
  }
  std::ranges::sort(cuts_);
  cuts_.erase(std::unique(cuts_.begin(), cuts_.end()), cuts_.end());
}

bool nests_in(const Tier& tier, Period period) {
  return (period.months > 0 ? kDay : period.width) % tier.width == 0;
}

std::vector<Stretch> cover(const Plan& plan, const Segments& segments, const Schema& schema,
                           const Calendar& calendar, const State& state) {
  Coverer coverer{plan, segments, schema, calendar, state, {}};
  coverer.descend(schema.tiers.size() - 1, {state.marks.back().complete_from, kEndOfTime});
  return std::move(coverer.stretches);
}

}  // namespace sketchdb
