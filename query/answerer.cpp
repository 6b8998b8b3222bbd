#include "query/answerer.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "model/text.h"

namespace sketchdb {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Answer count(const Pool& pool) {
  const auto sure = static_cast<double>(pool.in.events);
  return Answer::of(
      {sure + std::round(pool.expected), sure, sure + static_cast<double>(pool.maybe.events)},
      pool.maybe.events == 0 ? Bound::kExact : Bound::kCertain);
}

// Lost events can raise a count without limit, and move anything else either way.
void open_for_gap(Answer& answer, bool is_count) {
  answer.bound = is_count ? Bound::kCertain : Bound::kNone;
  answer.interval.upper = kInfinity;
  if (!is_count) answer.interval.lower = -kInfinity;
  if (!answer.ranking) return;
  answer.ranking->unlisted_upper = kInfinity;
  for (RankedKey& ranked : answer.ranking->keys) {
    ranked.weight = {ranked.weight.value, -kInfinity, kInfinity};
  }
}

}  // namespace

Answerer::Answerer(Snapshot& file, const Plan& plan, const Segments& segments, Result& result)
    : file_(file), plan_(plan), segments_(segments) {
  const Calendar& calendar = file.calendar();
  for (Gap& gap : file.tables().gaps()) {
    if (!asks_about({}, gap.times)) continue;
    result.note(fmt::format(
        "events between {} and {} are missing ({}), so answers there are open-ended",
        calendar.literal(gap.times.from), calendar.literal(gap.times.to - 1), gap.cause));
    gaps_.push_back(std::move(gap));
  }
  if (asks_about({}, file.state().expired)) {
    result.note(fmt::format("events before {} have expired, and are left out",
                            calendar.literal(file.state().marks.back().complete_from)));
  }
  if (const std::string reason = unknowable({}, kAllTime);
      result.grouped && !reason.empty() && !asks_about({}, file.state().expired)) {
    result.note(reason);
  }
}

bool Answerer::asks_about(const Predicate& filter, Span span) const {
  bool asks = false;
  segments_.split(span, [&](Span part) {
    asks = asks || (plan_.where.test_time(part.from).can_be_true &&
                    filter.test_time(part.from).can_be_true);
  });
  return asks;
}

std::string Answerer::expired_reason() const {
  const std::string from = file_.calendar().literal(file_.state().marks.back().complete_from);
  return fmt::format("events before {0} have expired; ask for ts >= '{0}'", from);
}

std::string Answerer::unknowable(const Predicate& filter, Span bucket) const {
  const State& state = file_.state();
  Span known = state.seen;
  for (const Gap& gap : gaps_) known.cover(gap.times);
  if (known.empty()) return "the file has no events yet";
  if (!asks_about(filter, known)) {
    return fmt::format("the range lies outside what the file has seen; ask between {} and {}",
                       file_.calendar().literal(known.from),
                       file_.calendar().literal(known.to - 1));
  }
  // A question with no start asks about what is kept, if any of its range is.
  const bool has_start = !asks_about(filter, bucket.overlap({kStartOfTime, kStartOfTime + 1}));
  const bool any_kept = asks_about(filter, {state.marks.back().complete_from, kEndOfTime});
  if ((has_start || !any_kept) && asks_about(filter, bucket.overlap(state.expired))) {
    return expired_reason();
  }
  return {};
}

Answer Answerer::without_values(const Aggregate& aggregate, const SketchSpec& spec,
                                uint64_t events) const {
  if (events == 0) {
    if (aggregate.question.measure == Measure::kDistinct) return Answer::of({}, spec.kind->bound);
    if (aggregate.question.measure == Measure::kTop) return {{}, spec.kind->bound, Ranking(), {}};
    return Answer::null("no event matches; loosen the conditions");
  }
  std::string reason = fmt::format("no event in range had a value for {}{}", spec.field,
                                   spec.weight.empty() ? "" : " and " + spec.weight);
  for (const auto& [field, key] : file_.state().lookalikes) {
    if (field != spec.field && field != spec.weight) continue;
    reason += fmt::format("; events had {} instead, so give the field `from: {}` in the schema",
                          key, key);
  }
  for (const std::string& name : {spec.field, spec.weight}) {
    const Field* field = file_.schema().find_field(name);
    if (field != nullptr && !field->hint.empty()) reason += "; " + field->hint;
  }
  return Answer::null(reason);
}

Answer Answerer::ask_sketch(const Aggregate& aggregate, size_t slot, const Pool& pool) const {
  const size_t index = plan_.pools[aggregate.pool].sketches[slot];
  const SketchSpec& spec = file_.schema().sketches[index];
  if (slot < pool.lacking_until.size() && pool.lacking_until[slot] != kStartOfTime) {
    return Answer::null(
        fmt::format("events before {0} were stored without {1}; ask for ts >= '{0}'",
                    file_.calendar().literal(pool.lacking_until[slot]), spec.name()));
  }
  const std::unique_ptr<Sketch> none = CellMaker(file_.schema(), 0, 0).sketch(index);
  const Sketch& in = pool.in.slots.empty() ? *none : *pool.in.slots[slot].sketch;
  const Sketch& maybe = pool.maybe.slots.empty() ? *none : *pool.maybe.slots[slot].sketch;
  const uint64_t events = pool.in.events + pool.maybe.events;
  if (in.empty() && maybe.empty()) return without_values(aggregate, spec, events);

  const double share =
      pool.maybe.events == 0 ? 0 : pool.expected / static_cast<double>(pool.maybe.events);
  Answer answer = in.ask(aggregate.question, maybe, share);
  if (aggregate.question.measure == Measure::kDistinct) {  // No event has two values.
    Interval& values = answer.interval;
    for (double* end : {&values.value, &values.upper})
      *end = std::min(*end, static_cast<double>(events));
    values.lower = std::min(values.lower, static_cast<double>(pool.in.events));
  }
  return answer;
}

Answer Answerer::answer(const Aggregate& aggregate, const Pool& pool, Span bucket) const {
  const Predicate& filter = plan_.pools[aggregate.pool].filter;
  if (std::string reason = unknowable(filter, bucket); !reason.empty()) {
    return Answer::null(std::move(reason));
  }
  Answer answer = aggregate.slot ? ask_sketch(aggregate, *aggregate.slot, pool) : count(pool);
  const auto in_range = [&](const Gap& gap) {
    return asks_about(filter, bucket.overlap(gap.times));
  };
  if (std::ranges::none_of(gaps_, in_range)) return answer;
  if (!answer.is_null()) {
    open_for_gap(answer, !aggregate.slot);
  } else if (pool.in.events + pool.maybe.events == 0) {
    answer.reason = "no stored event matches, but some may be among the missing";
  }
  return answer;
}

}  // namespace sketchdb
