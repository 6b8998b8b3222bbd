#include "agent/timeline.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/insist.h"
#include "model/text.h"
#include "model/time_parser.h"
#include "query/cover.h"

namespace sketchdb {
namespace {

constexpr std::string_view kUsualSteps =
    "1s,5s,15s,30s,1m,2m,5m,10m,15m,30m,1h,2h,3h,6h,12h,1d,7d,1 month,3 months,1 year,100 years";
constexpr int64_t kMostPoints = 1500;
constexpr int64_t kUsualPoints = 100;
constexpr int64_t kFewestPoints = 12;
constexpr uint64_t kQuickCells = 10'000;  // About a fifth of a second.

struct Step {
  std::string name;
  Period period;
  Span range{};
  size_t tier = 0;  // The coarsest that it can be read from.

  Duration length() const { return period.width + period.months * (30 * kDay); }
  int64_t points() const { return (range.to - range.from) / length(); }
};

Span wished_range(const RangeWish& wish, Span kept, Time now, const Calendar& calendar,
                  Timeline& timeline) {
  if (!wish.last.empty()) {
    const Duration length = parse_duration(wish.last, "the range");
    if (kept.overlaps({now - length, now})) return {now - length, now};
    timeline.notes.push_back(fmt::format(
        "no event is from the last {}, so the range ends at the newest one", wish.last));
    return {kept.to - length, kept.to};
  }
  const auto instant = [&](const std::string& text, Time otherwise) {
    if (text.empty()) return otherwise;
    const ParsedTime parsed = TimeParser(calendar, {}).parse(text);
    insist(parsed.fault == TimeFault::kNone, "{} is not a time; write one like 2026-06-01 12:00",
           quote(text));
    return parsed.time;
  };
  const Span range{instant(wish.from, kept.from), instant(wish.to, kept.to)};
  insist(!range.empty(), "the range must start before it ends");
  return range;
}

std::vector<Step> candidates(const Schema& schema) {
  std::vector<Step> steps;
  const auto add = [&](const std::string& name) {
    const std::optional<Period> period = parse_period(name);
    if (period && std::ranges::count(steps, *period, &Step::period) == 0)
      steps.push_back({name, *period});
  };
  for (const std::string& name : split(kUsualSteps, ',')) add(name);
  for (const Tier& tier : schema.tiers) add(format_duration(tier.width));
  // Cells of several days fit into no month.
  if (const Duration widest = schema.tiers.back().width; widest > kDay) {
    for (Duration width = widest; width < 100'000 * kDay; width *= 4) add(format_duration(width));
  }
  std::ranges::sort(steps, {}, &Step::length);
  return steps;
}

std::vector<Step> answerable_steps(const Snapshot& file, Span range, Span kept) {
  const std::vector<Tier>& tiers = file.schema().tiers;
  const State& state = file.state();
  std::vector<Step> steps;
  for (Step& step : candidates(file.schema())) {
    if (!nests_in(tiers[0], step.period)) continue;
    while (step.tier + 1 < tiers.size() && nests_in(tiers[step.tier + 1], step.period)) ++step.tier;
    step.range = {file.calendar().bucket(range.from, step.period).from,
                  file.calendar().bucket(range.to - 1, step.period).to};
    // A first step that reached into expired time would make every total NULL.
    if (state.expired_events > 0 && range.from >= state.marks.back().complete_from)
      step.range.from = std::max(step.range.from, state.marks.back().complete_from);
    const bool complete =
        !step.range.overlap(kept).overlaps({kStartOfTime, state.marks[step.tier].complete_from});
    if (complete && step.points() <= kMostPoints) steps.push_back(std::move(step));
  }
  return steps;
}

// From a few buckets, as counting them all would take as long as the query.
uint64_t cells_to_read(Snapshot& file, const Step& step, Span kept) {
  constexpr int64_t kSamples = 16;
  const Span span = step.range.overlap(kept);
  if (span.empty()) return 0;
  const Tier& tier = file.schema().tiers[step.tier];
  uint64_t tuples = 0;
  for (int64_t i = 0; i < kSamples; ++i) {
    const Time time = span.from + (span.to - span.from) / kSamples * i;
    tuples +=
        file.tables().count_tuples(step.tier, file.calendar().bucket(time, tier.period()).from);
  }
  return tuples * static_cast<uint64_t>((span.to - span.from) / tier.width) / kSamples;
}

// The finest that is easy on the eye, or a wider one where that saves reading many cells.
const Step& usual_step(Snapshot& file, const std::vector<Step>& steps, Span kept) {
  const Step* chosen = &steps.front();
  // An imported sketch answers nothing finer than its own cell.
  const bool only_imports = file.state().events == 0;
  const auto is_quicker = [&](const Step& wider) {
    return wider.points() >= kFewestPoints && cells_to_read(file, *chosen, kept) > kQuickCells;
  };
  for (const Step& wider : steps) {
    if (chosen->points() > kUsualPoints ||
        (wider.tier > chosen->tier && (only_imports || is_quicker(wider))))
      chosen = &wider;
  }
  return *chosen;
}

}  // namespace

Timeline plan_timeline(Snapshot& file, const RangeWish& wish, Time now) {
  Timeline timeline;
  const State& state = file.state();
  const Time kept_from = state.marks.back().complete_from;
  const Span kept = state.extent().overlap({kept_from, kEndOfTime});
  if (kept.empty()) return timeline;

  Span range = wished_range(wish, kept, now, file.calendar(), timeline);
  if (state.expired_events > 0 && range.from <= kept_from && kept_from < range.to) {
    range.from = kept_from;
    timeline.notes.push_back(fmt::format("events before {} have expired, so the range starts there",
                                         file.calendar().literal(kept_from)));
  }

  const std::vector<Step> steps = answerable_steps(file, range, kept);
  insist(!steps.empty(), "the range is too long");
  const auto wished = std::ranges::find(steps, wish.step, &Step::name);
  const Step& chosen = wished == steps.end() ? usual_step(file, steps, kept) : *wished;
  timeline.range = chosen.range;
  timeline.step = chosen.name;
  for (const Step& step : steps) {
    if (&step == &chosen || step.length() * 2 <= range.to - range.from)
      timeline.steps.push_back(step.name);
  }
  return timeline;
}

}  // namespace sketchdb
