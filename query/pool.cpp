#include "query/pool.h"

namespace sketchdb {

void Heap::add(uint64_t more_events, std::span<const Slot* const> more, const PoolPlan& plan,
               const CellMaker& maker) {
  events += more_events;
  for (size_t i = 0; i < more.size(); ++i) {
    if (i == slots.size()) slots.push_back({maker.pool(plan.sketches[i]), 0});
    slots[i].merge(*more[i]);
  }
}

double Pool::share() const {
  return maybe.events == 0 ? 0 : expected / static_cast<double>(maybe.events);
}

void Pool::add(const CellHead& cell, Membership membership, std::span<const Slot* const> slots,
               const PoolPlan& plan, const CellMaker& maker) {
  const bool sure = membership.kind == Membership::kIn;
  (sure ? in : maybe).add(cell.events, slots, plan, maker);
  if (!sure) expected += membership.share * static_cast<double>(cell.events);
  lacking_until.resize(slots.size(), kStartOfTime);
  for (size_t i = 0; i < slots.size(); ++i) {
    if (slots[i]->without > 0) lacking_until[i] = std::max(lacking_until[i], cell.bucket.to);
  }
}

void Pool::add_as_maybe(const Pool& other, const PoolPlan& plan, const CellMaker& maker) {
  for (const Heap* heap : {&other.in, &other.maybe}) {
    std::vector<const Slot*> slots;
    slots.reserve(heap->slots.size());
    for (const Slot& slot : heap->slots) slots.push_back(&slot);
    maybe.add(heap->events, slots, plan, maker);
  }
  lacking_until.resize(plan.sketches.size(), kStartOfTime);
  for (size_t i = 0; i < other.lacking_until.size(); ++i) {
    lacking_until[i] = std::max(lacking_until[i], other.lacking_until[i]);
  }
}

}  // namespace sketchdb
