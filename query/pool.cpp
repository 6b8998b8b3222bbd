#include "query/pool.h"

namespace sketchdb {

void Lack::merge(const Lack& other) {
  events_until = std::max(events_until, other.events_until);
  import_at = std::max(import_at, other.import_at);
}

void Heap::add(uint64_t more_events, uint64_t more_imports, std::span<const Slot* const> more,
               const PoolPlan& plan, const CellMaker& maker) {
  events += more_events;
  imports += more_imports;
  for (size_t i = 0; i < more.size(); ++i) {
    if (i == slots.size()) slots.push_back({maker.pool(plan.sketches[i]), 0});
    slots[i].merge(*more[i]);
  }
}

double Pool::share() const {
  const uint64_t inputs = maybe.events + maybe.imports;
  return inputs == 0 ? 0 : (expected + expected_imports) / static_cast<double>(inputs);
}

void Pool::add(const CellHead& cell, Membership membership, std::span<const Slot* const> slots,
               const PoolPlan& plan, const CellMaker& maker) {
  const bool sure = membership.kind == Membership::kIn;
  (sure ? in : maybe).add(cell.events, cell.imports, slots, plan, maker);
  if (!sure) expected += membership.share * static_cast<double>(cell.events);
  if (!sure) expected_imports += membership.share * static_cast<double>(cell.imports);
  lacks.resize(slots.size());
  for (size_t i = 0; i < slots.size(); ++i) {
    if (slots[i]->without == 0) continue;
    lacks[i].merge(slots[i]->without > cell.imports ? Lack{cell.bucket.to}
                                                    : Lack{kStartOfTime, cell.bucket.from});
  }
}

void Pool::add_as_maybe(const Pool& other, const PoolPlan& plan, const CellMaker& maker) {
  for (const Heap* heap : {&other.in, &other.maybe}) {
    std::vector<const Slot*> slots;
    slots.reserve(heap->slots.size());
    for (const Slot& slot : heap->slots) slots.push_back(&slot);
    maybe.add(heap->events, heap->imports, slots, plan, maker);
  }
  lacks.resize(plan.sketches.size());
  for (size_t i = 0; i < other.lacks.size(); ++i) lacks[i].merge(other.lacks[i]);
}

}  // namespace sketchdb
