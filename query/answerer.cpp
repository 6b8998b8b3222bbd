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
  if (pool.imports() > 0) {
    if (pool.events() == 0)
      return Answer::null("only imported sketches match, and they do not count their events");
    return Answer::of({sure + std::round(pool.expected), sure, kInfinity}, Bound::kCertain);
  }
  return Answer::of(
      {sure + std::round(pool.expected), sure, sure + static_cast<double>(pool.maybe.events)},
      pool.maybe.events == 0 ? Bound::kExact : Bound::kCertain);
}

// No event has two values.
void limit_to_events(const Pool& pool, Interval& values) {
  if (pool.imports() > 0) return;
  for (double* end : {&values.value, &values.upper})
    *end = std::min(*end, static_cast<double>(pool.events()));
  values.lower = std::min(values.lower, static_cast<double>(pool.in.events));
}

// Lost events can raise a count without limit, and move anything else either way.
void open_for_gap(Answer& answer, bool is_count) {
  answer.bound = is_count ? Bound::kCertain : Bound::kNone;
  answer.interval.upper = kInfinity;
  if (!is_count) answer.interval.lower = -kInfinity;
  answer.false_positive_rate.reset();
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
  if (const std::string reason = unknowable({}, kAllTime); result.grouped && !reason.empty() &&
                                                           !asks_about({}, file.state().expired) &&
                                                           !asks_about({}, file.state().imported)) {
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

std::string Answerer::expired(const Predicate& filter, Span bucket) const {
  const State& state = file_.state();
  // A question with no start asks about what is kept, if any of its range is.
  const bool has_start = !asks_about(filter, bucket.overlap({kStartOfTime, kStartOfTime + 1}));
  const bool any_kept = asks_about(filter, {state.marks.back().complete_from, kEndOfTime});
  if ((!has_start && any_kept) || !asks_about(filter, bucket.overlap(state.expired))) return {};
  return fmt::format("events before {0} have expired; ask for ts >= '{0}'",
                     file_.calendar().literal(state.marks.back().complete_from));
}

std::string Answerer::unknowable(const Predicate& filter, Span bucket) const {
  Span known = file_.state().seen;
  for (const Gap& gap : gaps_) known.cover(gap.times);
  if (known.empty()) return "the file has no events yet";
  if (!asks_about(filter, known)) {
    return fmt::format("the range lies outside what the file has seen; ask between {} and {}",
                       file_.calendar().literal(known.from),
                       file_.calendar().literal(known.to - 1));
  }
  return expired(filter, bucket);
}

Answer Answerer::without_values(const Measure& measure, const SketchSpec& spec,
                                uint64_t events) const {
  if (events == 0) {
    Answer none = Answer::of({}, spec.kind->bound);
    if (measure.yields == Yields::kRanking) none.ranking.emplace();
    if (measure.yields == Yields::kYesOrNo) none.false_positive_rate = 0;
    if (measure.yields != Yields::kNumber) return none;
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

std::string Answerer::incomplete(const Pool& pool, size_t slot, const SketchSpec& spec) const {
  const Lack lack = slot < pool.lacks.size() ? pool.lacks[slot] : Lack();
  if (lack.events_until != kStartOfTime) {
    return fmt::format("events before {0} were stored without {1}; ask for ts >= '{0}'",
                       file_.calendar().literal(lack.events_until), spec.name());
  }
  if (lack.import_at == kStartOfTime) return {};
  return fmt::format(
      "an import that covers {} had no {}, or covered a wider cell than this query's conditions "
      "and "
      "groups let it read; leave that time out, or ask for the whole of that cell alone",
      file_.calendar().literal(lack.import_at), spec.name());
}

Answer Answerer::ask_sketch(const Aggregate& aggregate, std::span<const Pool> pools) const {
  const SketchSpec& spec = file_.schema().sketches[*aggregate.sketch];
  const Measure& measure = *aggregate.question.measure;
  const std::unique_ptr<Sketch> none = CellMaker(file_.schema(), 0, 0).pool(*aggregate.sketch);
  std::vector<Side> sides;
  uint64_t events = 0;
  for (const Tap& tap : aggregate.taps) {
    const Pool& pool = pools[tap.pool];
    if (std::string reason = incomplete(pool, tap.slot, spec); !reason.empty()) {
      wants_spares_ = wants_spares_ || !aggregate.spare_sketches.empty();
      for (const Aggregate& spare : aggregate.spares) {
        if (Answer answer = ask_sketch(spare, pools); !answer.is_null()) return answer;
      }
      return Answer::null(std::move(reason));
    }
    const auto sketch = [&](const Heap& heap) -> const Sketch& {
      return heap.slots.empty() ? *none : *heap.slots[tap.slot].sketch;
    };
    sides.push_back({sketch(pool.in), sketch(pool.maybe), pool.share()});
    events += pool.events() + pool.imports();
    if (pool.events() > 0 && sides.back().in.empty() && sides.back().maybe.empty())
      return without_values(measure, spec, events);
  }
  if (std::ranges::all_of(sides,
                          [](const Side& side) { return side.in.empty() && side.maybe.empty(); })) {
    return without_values(measure, spec, events);
  }

  Answer answer = sides.size() == 2
                      ? measure.compare(sides[0], sides[1])
                      : sides[0].in.ask(aggregate.question, sides[0].maybe, sides[0].share);
  if (measure.yields == Yields::kCount)
    limit_to_events(pools[aggregate.taps[0].pool], answer.interval);
  return answer;
}

Answer Answerer::answer(const Aggregate& aggregate, std::span<const Pool> pools,
                        Span bucket) const {
  bool meets_gap = false;
  for (const Tap& tap : aggregate.taps) {
    const Predicate& filter = plan_.pools[tap.pool].filter;
    std::string reason =
        pools[tap.pool].imports() > 0 ? expired(filter, bucket) : unknowable(filter, bucket);
    if (!reason.empty()) return Answer::null(std::move(reason));
    meets_gap = meets_gap || std::ranges::any_of(gaps_, [&](const Gap& gap) {
                  return asks_about(filter, bucket.overlap(gap.times));
                });
  }
  const Pool& first = pools[aggregate.taps[0].pool];
  Answer answer = aggregate.sketch ? ask_sketch(aggregate, pools) : count(first);
  if (!meets_gap) return answer;
  if (!answer.is_null()) {
    open_for_gap(answer, !aggregate.sketch);
  } else if (first.events() + first.imports() == 0) {
    answer.reason = "no stored event matches, but some may be among the missing";
  }
  return answer;
}

}  // namespace sketchdb
