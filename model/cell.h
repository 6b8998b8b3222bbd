// A cell: the sketches of one dimension tuple in one time bucket.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/schema.h"

namespace sketchdb {

// A tuple is each dimension's value after its size; NULL has size zero. No tuple is this lone
// unfinished size, which keys the cell that takes a bucket's events past the tuple cap.
constexpr std::string_view kOverflowTuple = "\xff";

// The views point into `tuple`. Throws Error if it does not hold `count` values.
std::vector<std::string_view> tuple_values(std::string_view tuple, size_t count);

// What can be known of a cell without reading its sketches.
struct CellHead {
  Span bucket;
  std::string tuple;
  uint64_t events = 0;
  uint64_t imports = 0;  // Each stands for an unknown number of further events.
  Span times;            // From the first event to just after the last.

  uint64_t inputs() const { return events + imports; }
  bool is_overflow() const { return tuple == kOverflowTuple; }
};

struct Slot {
  std::unique_ptr<Sketch> sketch;
  uint64_t without = 0;  // Events and imports that were folded without this sketch.

  void merge(const Slot& other);
};

struct Cell : CellHead {
  std::vector<Slot> slots;  // One for each of the schema's sketches.

  void merge(const Cell& other);
  void trim();
  size_t memory() const;
};

// Makes the empty cells of one tier. `schema` must outlive it.
class CellMaker {
 public:
  // Makers with different seeds give cells whose random errors are independent.
  CellMaker(const Schema& schema, size_t tier, uint64_t seed, size_t expected_events = 0)
      : schema_(&schema), tier_(tier), seed_(seed), expected_events_(expected_events) {}

  Cell cell(Span bucket, std::string_view tuple) const;
  // That of one import, which has as yet none of the sketches.
  Cell imported(Span bucket, std::string_view tuple) const;
  std::unique_ptr<Sketch> sketch(size_t index, uint64_t cell_seed = 0) const;
  // For a query to merge cells into.
  std::unique_ptr<Sketch> pool(size_t index) const;

 private:
  SketchParams params(size_t index, uint64_t cell_seed) const;

  const Schema* schema_;
  size_t tier_;
  uint64_t seed_;
  size_t expected_events_;
};

}  // namespace sketchdb
