#include "model/cell.h"

namespace sketchdb {

std::vector<std::string_view> tuple_values(std::string_view tuple, size_t count) {
  ByteReader in(tuple);
  std::vector<std::string_view> values(count);
  for (std::string_view& value : values) value = in.sized();
  in.finish();
  return values;
}

void Slot::merge(const Slot& other) {
  sketch->merge(*other.sketch);
  without += other.without;
}

void Cell::merge(const Cell& other) {
  events += other.events;
  imports += other.imports;
  times.cover(other.times);
  for (size_t i = 0; i < slots.size(); ++i) slots[i].merge(other.slots[i]);
}

void Cell::trim() {
  for (Slot& slot : slots) slot.sketch->trim();
}

size_t Cell::memory() const {
  constexpr size_t kAllocatorShare = 64;
  size_t bytes = sizeof *this + tuple.capacity() + kAllocatorShare;
  for (const Slot& slot : slots) bytes += sizeof slot + slot.sketch->memory() + kAllocatorShare;
  return bytes;
}

Cell CellMaker::cell(Span bucket, std::string_view tuple) const {
  Cell cell;
  cell.bucket = bucket;
  cell.tuple = tuple;
  cell.slots.resize(schema_->sketches.size());
  const uint64_t cell_seed = xxh3(tuple, static_cast<uint64_t>(bucket.from));
  for (size_t i = 0; i < cell.slots.size(); ++i) cell.slots[i].sketch = sketch(i, cell_seed);
  return cell;
}

Cell CellMaker::imported(Span bucket, std::string_view tuple) const {
  Cell made = cell(bucket, tuple);
  made.imports = 1;
  made.times = bucket;
  for (Slot& slot : made.slots) slot.without = 1;
  return made;
}

SketchParams CellMaker::params(size_t index, uint64_t cell_seed) const {
  return {schema_->sketches[index].size, schema_->hash_seed,
          scramble(scramble(seed_) + schema_->hash_seed + tier_) ^ cell_seed, tier_ > 0,
          expected_events_};
}

std::unique_ptr<Sketch> CellMaker::sketch(size_t index, uint64_t cell_seed) const {
  return schema_->sketches[index].kind->make(params(index, cell_seed));
}

std::unique_ptr<Sketch> CellMaker::pool(size_t index) const {
  SketchParams pooled = params(index, 0);
  pooled.pooled = true;
  return schema_->sketches[index].kind->make(pooled);
}

}  // namespace sketchdb
