// Keeps the tiers true to their marks as cells arrive and time passes: roll-up, late events,
// retention and the tuple cap. Lives for one write transaction.
#pragma once

#include "model/batch.h"
#include "model/cell_table.h"
#include "store/tables.h"

namespace sketchdb {

// How much memory cells on their way into a tier may take before they are written.
constexpr size_t kWriteBudget = 16'000'000;

class Tiers {
 public:
  Tiers(Tables& tables, State& state, Receipt& receipt)
      : tables_(tables), state_(state), receipt_(receipt) {}

  // The marks for having rolled up every bucket that ends by `closed`, and expired what is too old
  // at `now`, which is no later.
  std::vector<TierMarks> marks_at(Time closed, Time now) const;

  // Rolls up and expires until the file's marks are at least these.
  void advance(const std::vector<TierMarks>& marks);

  // Adds cells, sorted by key, to their tier, and to each parent that has been rolled up already.
  void add(size_t tier, std::vector<Cell> cells);

  // Adds them to their own tier alone.
  void add_without_parents(size_t tier, std::vector<Cell> cells);

  // Adds a cell of imported sketches, whose times fill its bucket. Throws Error if no tier keeps
  // them.
  void import(size_t tier, Cell cell);

 private:
  CellTable parents_of(size_t tier) const;
  void fold_into_parent(size_t tier, const Cell& cell, CellTable& parents) const;
  void refuse_if_lacked(size_t tier, const Cell& cell);
  void roll_up(size_t tier, Time to);
  void expire(size_t tier, Time before);
  void note_expired(uint64_t events, Span times);
  void store_bucket(size_t tier, std::span<Cell> cells);
  void merge_and_save(size_t tier, Cell& cell, const std::optional<StoredCell>& stored);
  void blame_dimension(size_t tier, std::span<Cell* const> turned_away);

  Tables& tables_;
  State& state_;
  Receipt& receipt_;
};

}  // namespace sketchdb
