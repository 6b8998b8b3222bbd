#include "store/merge.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"

namespace sketchdb {
namespace {

using Places = std::vector<std::optional<size_t>>;

std::optional<Stream> counterpart(Tables& into, const Stream& theirs) {
  if (std::optional<Stream> named = into.stream(theirs.name)) return named;
  if (theirs.position.family.empty()) return std::nullopt;
  for (const Stream& ours : into.streams_like(theirs.position.family)) {
    const std::string_view here = sender_of(ours.name);
    const std::string_view there = sender_of(theirs.name);
    const bool two_hosts = !here.empty() && !there.empty() && here != there;
    if (!two_hosts && same_stream(ours, theirs)) return ours;
  }
  return std::nullopt;
}

// True if the target has all of the source's input, false if it has none.
bool is_covered(Tables& into, Tables& from) {
  std::string shared;
  bool adds = false;
  from.each_stream([&](const Stream& theirs) {
    const std::optional<Stream> ours = counterpart(into, theirs);
    if (ours) shared = ours->name;
    if (!ours || ours->position.offset < theirs.position.offset) adds = true;
  });
  if (adds && !shared.empty()) {
    throw Error(fmt::format(
        "both hold lines of the stream {}, and the source has others too, so some would count "
        "twice; merge the sources into a new file instead",
        quote(shared)));
  }
  return !shared.empty();
}

// A fine tier is complete only where it was in both files. The last tier's mark stays the target's
// own: no merge may delete the only copy of an event.
std::vector<TierMarks> marks_needed_for(const State& theirs) {
  std::vector<TierMarks> marks = theirs.marks;
  for (TierMarks& tier : marks) {
    if (tier.complete_from <= theirs.extent().from) tier.complete_from = kStartOfTime;
  }
  marks.back().complete_from = kStartOfTime;
  return marks;
}

Cell reshape(Cell cell, const Places& places, const CellMaker& maker) {
  std::vector<Slot> slots(places.size());
  for (size_t i = 0; i < places.size(); ++i) {
    const std::optional<size_t> place = places[i];
    slots[i] = place ? std::move(cell.slots[*place]) : Slot{maker.sketch(i), cell.inputs()};
  }
  cell.slots = std::move(slots);
  return cell;
}

void copy_cells(Snapshot& from, size_t tier, const Places& places, const Schema& schema,
                Tiers& tiers) {
  const CellMaker maker(schema, tier, 0);
  const auto copy = [&](Span starts, void (Tiers::*add)(size_t, std::vector<Cell>)) {
    CellTable cells(maker);
    from.tables().scan(tier, starts, [&](const StoredCell& stored) {
      cells.absorb(reshape(from.tables().load(stored), places, maker));
      if (cells.memory() > kWriteBudget) (tiers.*add)(tier, cells.release());
    });
    (tiers.*add)(tier, cells.release());
  };
  // The source's parents hold what it has rolled up, and are copied in their turn.
  const Time rolled_to = from.state().marks[tier].rolled_to;
  copy({kStartOfTime, rolled_to}, &Tiers::add_without_parents);
  copy({rolled_to, kEndOfTime}, &Tiers::add);
}

void take_losses(Snapshot& from, Tables& into, State& state) {
  for (const Gap& gap : from.tables().gaps()) into.add_gap(gap);
  const State& theirs = from.state();
  if (theirs.expired.to > state.marks.back().complete_from) {
    into.add_gap({theirs.expired, "they had expired from a file that was merged in"});
    state.events -= theirs.expired_events;
  } else {
    state.expired_events += theirs.expired_events;
    state.expired.cover(theirs.expired);
  }
}

}  // namespace

MergeReport merge_file(Snapshot& from, Tables& into, State& state, Tiers& tiers, Time clock) {
  const State& theirs = from.state();
  MergeReport report{from.tables().path(), theirs.events - theirs.expired_events, false, {}};
  Places places;
  try {
    places = match_schemas(into.schema(), from.schema());
    report.covered = is_covered(into, from.tables());
  } catch (const Error& error) {
    throw Error(fmt::format("cannot merge {} into {}: {}", printable(report.source),
                            printable(into.path()), error.what()));
  }
  if (report.covered) return report;
  for (const SketchSpec& sketch : from.schema().sketches) {
    if (!into.schema().find_sketch(sketch.name())) report.ignored_sketches.push_back(sketch.name());
  }

  from.tables().each_stream([&](const Stream& stream) { into.save_stream(stream); });
  state.events += theirs.events;
  state.seen.cover(theirs.seen);
  state.imported.cover(theirs.imported);
  state.lookalikes.insert(theirs.lookalikes.begin(), theirs.lookalikes.end());
  if (state.crowded_dimension.empty()) state.crowded_dimension = theirs.crowded_dimension;
  if (!state.seen.empty()) {
    const Time now = std::min(clock, state.seen.to - 1);
    tiers.advance(tiers.marks_at(now, now));
  }
  tiers.advance(marks_needed_for(theirs));
  for (size_t tier = 0; tier < theirs.marks.size(); ++tier) {
    copy_cells(from, tier, places, into.schema(), tiers);
  }
  take_losses(from, into, state);
  return report;
}

}  // namespace sketchdb
