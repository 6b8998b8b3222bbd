// The cells behind one aggregate of one group, merged: those whose events are all in the question,
// and those of which an unknown part is.
#pragma once

#include "model/cell.h"
#include "query/plan.h"

namespace sketchdb {

struct Membership {
  enum Kind : uint8_t { kOut, kMaybe, kIn };
  Kind kind = kOut;
  double share = 0;  // Of a cell that is maybe in, how much is expected to be.
};

struct Heap {
  uint64_t events = 0;
  uint64_t imports = 0;
  std::vector<Slot> slots;  // As the pool's plan lists them; none until the first cell.

  void add(uint64_t more_events, uint64_t more_imports, std::span<const Slot* const> more,
           const PoolPlan& plan, const CellMaker& maker);
};

// The latest cells that were folded without a sketch.
struct Lack {
  Time events_until = kStartOfTime;  // The end of the bucket.
  Time import_at = kStartOfTime;     // The start of the bucket.

  void merge(const Lack& other);
};

struct Pool {
  Heap in;
  Heap maybe;
  double expected = 0;  // Of the events in `maybe`.
  double expected_imports = 0;
  std::vector<Lack> lacks;  // For each sketch.

  uint64_t events() const { return in.events + maybe.events; }
  uint64_t imports() const { return in.imports + maybe.imports; }
  // How much of `maybe` is expected to be in.
  double share() const;

  // `slots` are the cell's, as `plan` lists them.
  void add(const CellHead& cell, Membership membership, std::span<const Slot* const> slots,
           const PoolPlan& plan, const CellMaker& maker);
  // Takes in all of `other` as maybe, with none of it expected.
  void add_as_maybe(const Pool& other, const PoolPlan& plan, const CellMaker& maker);
};

}  // namespace sketchdb
