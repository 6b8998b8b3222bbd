#include "store/tiers.h"

#include <algorithm>
#include <unordered_set>

#include "model/text.h"

namespace sketchdb {

std::vector<TierMarks> Tiers::marks_at(Time closed, Time now) const {
  const std::vector<Tier>& tiers = tables_.schema().tiers;
  std::vector<TierMarks> marks(tiers.size());
  for (size_t tier = 0; tier < tiers.size(); ++tier) {
    // Children go a whole parent at a time, so a query finds all of them or none.
    const Period parent = tiers[std::min(tier + 1, tiers.size() - 1)].period();
    const auto edge = [&](Time time) { return tables_.calendar().bucket(time, parent).from; };
    if (tier + 1 < tiers.size()) marks[tier].rolled_to = edge(closed);
    if (const auto keep = tiers[tier].keep) marks[tier].complete_from = edge(now - *keep);
  }
  return marks;
}

void Tiers::advance(const std::vector<TierMarks>& marks) {
  for (size_t tier = 0; tier < marks.size(); ++tier) {
    if (marks[tier].rolled_to > state_.marks[tier].rolled_to) roll_up(tier, marks[tier].rolled_to);
  }
  for (size_t tier = 0; tier < marks.size(); ++tier) {
    if (marks[tier].complete_from > state_.marks[tier].complete_from) {
      expire(tier, marks[tier].complete_from);
    }
  }
}

CellTable Tiers::parents_of(size_t tier) const {
  return CellTable(CellMaker(tables_.schema(), tier + 1, state_.events));
}

void Tiers::fold_into_parent(size_t tier, const Cell& cell, CellTable& parents) const {
  const Period period = tables_.schema().tiers[tier + 1].period();
  parents
      .at(tables_.calendar().bucket(cell.bucket.from, period), cell.tuple, KeyStart::of(cell.tuple))
      .merge(cell);
}

void Tiers::roll_up(size_t tier, Time to) {
  CellTable parents = parents_of(tier);
  tables_.scan(tier, {state_.marks[tier].rolled_to, to}, [&](const StoredCell& child) {
    fold_into_parent(tier, tables_.load(child), parents);
    if (parents.memory() > kWriteBudget) add_without_parents(tier + 1, parents.release());
  });
  add_without_parents(tier + 1, parents.release());
  state_.marks[tier].rolled_to = to;
}

void Tiers::expire(size_t tier, Time before) {
  const Span starts{state_.marks[tier].complete_from, before};
  if (tier + 1 == state_.marks.size()) {
    const TierCensus leaving = tables_.census(tier, starts);
    note_expired(leaving.events, leaving.times);
  }
  tables_.erase(tier, starts);
  state_.marks[tier].complete_from = before;
}

void Tiers::note_expired(uint64_t events, Span times) {
  state_.expired_events += events;
  state_.expired.cover(times);
  receipt_.expired += events;
}

void Tiers::add(size_t tier, std::vector<Cell> cells) {
  CellTable parents = parents_of(tier);
  for (Cell& cell : cells) {
    if (cell.bucket.from >= state_.marks[tier].rolled_to) break;
    if (cell.bucket.from >= state_.marks[tier].complete_from) cell.trim();
    fold_into_parent(tier, cell, parents);
    if (parents.memory() > kWriteBudget) add(tier + 1, parents.release());
  }
  add_without_parents(tier, std::move(cells));
  if (parents.size() > 0) add(tier + 1, parents.release());
}

void Tiers::add_without_parents(size_t tier, std::vector<Cell> cells) {
  for (auto first = cells.begin(); first != cells.end();) {
    const Time start = first->bucket.from;
    const auto end = std::find_if(first, cells.end(),
                                  [&](const Cell& cell) { return cell.bucket.from != start; });
    if (start >= state_.marks[tier].complete_from) {
      store_bucket(tier, {first, end});
    } else if (tier + 1 == state_.marks.size()) {
      std::for_each(first, end, [&](const Cell& cell) { note_expired(cell.events, cell.times); });
    }
    first = end;
  }
}

// Such an import could never be asked about, and would make the cell's other sketches NULL.
void Tiers::refuse_if_lacked(size_t tier, const Cell& cell) {
  tables_.scan(tier, cell.bucket, [&](const StoredCell& stored) {
    if (!cell.is_overflow() && stored.tuple != cell.tuple) return;
    const Cell old = tables_.load(stored);
    const bool of_wider_import =
        old.events == 0 && std::ranges::all_of(old.slots, [&](const Slot& slot) {
          return slot.without == old.inputs();
        });
    for (size_t i = 0; i < cell.slots.size() && !of_wider_import; ++i) {
      if (cell.slots[i].without > 0 || old.slots[i].without == 0) continue;
      throw Error("that cell has events or imports without " +
                  printable(tables_.schema().sketches[i].name()) +
                  ", so it would stay NULL there; import into a new file");
    }
  });
}

void Tiers::import(size_t tier, Cell cell) {
  const Calendar& calendar = tables_.calendar();
  if (const Time kept_from = state_.marks.back().complete_from; cell.bucket.from < kept_from) {
    throw Error("the file keeps nothing before " + calendar.literal(kept_from));
  }
  state_.imported.cover(cell.times);
  // Finer cells cannot share the sketches out, so each only records that it lacks them. Rolling
  // those tiers up first keeps that record out of the parents.
  std::vector<TierMarks> marks = state_.marks;
  for (size_t finer = 0; finer < tier; ++finer) marks[finer].rolled_to = cell.bucket.to;
  advance(marks);
  refuse_if_lacked(tier, cell);
  const auto alone = [](Cell one) {
    std::vector<Cell> cells;
    cells.push_back(std::move(one));
    return cells;
  };
  for (size_t finer = 0; finer < tier; ++finer) {
    const CellMaker maker(tables_.schema(), finer, 0);
    for (Time at = std::max(cell.bucket.from, marks[finer].complete_from); at < cell.bucket.to;) {
      const Span bucket = calendar.bucket(at, tables_.schema().tiers[finer].period());
      add_without_parents(finer, alone(maker.imported(bucket, cell.tuple)));
      at = bucket.to;
    }
  }
  add(tier, alone(std::move(cell)));
}

void Tiers::merge_and_save(size_t tier, Cell& cell, const std::optional<StoredCell>& stored) {
  if (stored) cell.merge(tables_.load(*stored));
  tables_.save(tier, cell, stored ? std::optional(stored->row) : std::nullopt);
  cell.slots.clear();
}

void Tiers::store_bucket(size_t tier, std::span<Cell> cells) {
  const Span bucket = cells.front().bucket;
  const uint64_t stored_tuples = tables_.count_tuples(tier, bucket.from);
  std::vector<Cell*> newcomers;
  std::vector<Cell*> overflowing;
  for (Cell& cell : cells) {
    if (cell.is_overflow()) {
      overflowing.push_back(&cell);
    } else if (const auto stored =
                   stored_tuples > 0 ? tables_.find(tier, bucket.from, cell.tuple) : std::nullopt) {
      merge_and_save(tier, cell, stored);
    } else {
      newcomers.push_back(&cell);
    }
  }

  const uint64_t cap = tables_.schema().max_tuples;
  const size_t room = std::min(newcomers.size(), cap - std::min(cap, stored_tuples));
  if (room < newcomers.size()) std::ranges::stable_sort(newcomers, std::greater(), &Cell::events);
  for (Cell* cell : std::span(newcomers).first(room)) merge_and_save(tier, *cell, std::nullopt);
  if (room > 0) tables_.count_new_cells(tier, bucket.from, room, 0);
  const std::span turned_away = std::span(newcomers).subspan(room);
  if (turned_away.empty() && overflowing.empty()) return;

  const std::optional<StoredCell> stored = tables_.find(tier, bucket.from, kOverflowTuple);
  if (!turned_away.empty()) {
    if (!stored || state_.crowded_dimension.empty()) blame_dimension(tier, turned_away);
    receipt_.crowded_dimension = state_.crowded_dimension;
  }
  overflowing.insert(overflowing.end(), turned_away.begin(), turned_away.end());
  Cell overflow = CellMaker(tables_.schema(), tier, state_.events).cell(bucket, kOverflowTuple);
  for (const Cell* cell : overflowing) overflow.merge(*cell);
  if (tier == 0) receipt_.overflowed += overflow.events;
  merge_and_save(tier, overflow, stored);
  if (!stored) tables_.count_new_cells(tier, bucket.from, 0, 1);
}

// The one at fault is the one with the most values in this bucket.
void Tiers::blame_dimension(size_t tier, std::span<Cell* const> turned_away) {
  const std::vector<std::string>& dims = tables_.schema().dims;
  std::vector<std::unordered_set<uint64_t>> values(dims.size());
  const auto count = [&](const CellHead& cell) {
    if (cell.is_overflow()) return;
    const std::vector<std::string_view> tuple = tuple_values(cell.tuple, dims.size());
    for (size_t i = 0; i < dims.size(); ++i) values[i].insert(xxh3(tuple[i]));
  };
  const Time start = turned_away.front()->bucket.from;
  tables_.scan(tier, {start, start + 1}, count);
  for (const Cell* cell : turned_away) count(*cell);
  const auto most =
      std::ranges::max_element(values, {}, [](const auto& set) { return set.size(); });
  state_.crowded_dimension = dims[static_cast<size_t>(most - values.begin())];
}

}  // namespace sketchdb
