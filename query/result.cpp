#include "query/result.h"

#include <algorithm>

namespace sketchdb {

uint64_t Result::cells_read() const {
  uint64_t cells = 0;
  for (const CellsRead& tier : tiers_read) cells += tier.cells;
  return cells;
}

void Result::note(std::string text) {
  if (std::ranges::count(notes, text) == 0) notes.push_back(std::move(text));
}

}  // namespace sketchdb
