// The table of sketch kinds.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "sketches/fold.h"

namespace sketchdb {

// Where a kind's bytes have slack. A compressor that looks for the other sort only loses time.
enum class Slack : uint8_t { kNone, kCommonBytes, kRepeatedRuns, kBoth };

struct SizeRange {
  std::string_view name;  // Empty for a kind without a size.
  int least = 0;
  int usual = 0;
  int most = 0;
};

struct Kind {
  std::string_view name;
  SizeRange size;
  std::vector<Measure> measures;
  Bound bound;  // Of its answers, while every cell is wholly in the question.
  Slack slack;
  Reads reads;
  bool takes_weight;
  std::unique_ptr<Sketch> (*make)(const SketchParams&);
  void (*fold)(const Feed&);

  bool answers(Measure measure) const;
};

// Where a field has two kinds that can answer, a query uses the earlier one.
std::span<const Kind> kinds();

}  // namespace sketchdb
