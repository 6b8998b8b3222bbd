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

constexpr std::string_view kDataSketches = "datasketches";

struct SizeRange {
  std::string_view name;  // Empty for a kind without a size.
  int least = 0;
  int usual = 0;
  int most = 0;
};

struct Kind {
  std::string_view name;
  std::string_view hash;  // Empty, unless this is the kind as `hash=` makes it.
  SizeRange size;
  std::vector<const Measure*> measures;
  Bound bound;  // Of its answers, while every cell is wholly in the question.
  Slack slack;
  std::string_view system;  // Whose bytes it exports and imports, if anyone's.
  Reads reads;
  bool takes_weight;
  std::unique_ptr<Sketch> (*make)(const SketchParams&);
  void (*fold)(const Feed&);

  bool answers(const Measure& measure) const;
};

// Where a field has two kinds that can answer, a query uses the earlier one.
std::span<const Kind> kinds();

// Null if there is none.
const Kind* find_kind(std::string_view name, std::string_view hash = {});

}  // namespace sketchdb
