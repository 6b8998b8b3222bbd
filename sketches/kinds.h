// The table of sketch kinds.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "sketches/sketch.h"

namespace sketchdb {

// What a kind reads of an Item.
enum class Reads : uint8_t { kIdentity, kText, kNumber };

struct SizeRange {
  std::string_view name;  // Empty for a kind without a size.
  int least = 0;
  int usual = 0;
  int most = 0;
};

struct Kind {
  std::string_view name;
  Reads reads;
  bool takes_weight;
  Bound bound;  // Of its answers, while every cell is wholly in the question.
  SizeRange size;
  std::vector<Measure> measures;
  std::unique_ptr<Sketch> (*make)(const SketchParams&);

  bool answers(Measure measure) const;
};

// Where a field has two kinds that can answer, a query uses the earlier one.
std::span<const Kind> kinds();

}  // namespace sketchdb
