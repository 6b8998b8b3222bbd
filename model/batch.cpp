#include "model/batch.h"

#include <algorithm>

#include "model/cell_table.h"

namespace sketchdb {

Batch copy_of(const Batch& batch, const Schema& schema) {
  Batch copy{{}, batch.ranges, batch.gaps, batch.lookalikes, batch.sender};
  const CellMaker maker(schema, 0, 0);
  for (const Cell& cell : batch.cells)
    copy.cells.emplace_back(maker.cell(cell.bucket, cell.tuple)).merge(cell);
  return copy;
}

Span times_of(const std::vector<Cell>& cells) {
  Span times;
  for (const Cell& cell : cells) times.cover(cell.times);
  return times;
}

bool BatchJoiner::is_continued_by(const std::vector<Range>& ranges) const {
  return std::ranges::all_of(ranges, [&](const Range& range) {
    const auto held = ranges_.find(range.stream);
    return held == ranges_.end() || held->second.to.offset == range.from;
  });
}

void BatchJoiner::add(Batch batch) {
  for (Range& range : batch.ranges) {
    const auto [held, is_new] = ranges_.try_emplace(range.stream, range);
    if (is_new) continue;
    Range& joined = held->second;
    joined.marks_kept = std::min(joined.marks_kept, range.marks_kept);
    range.to.marks.insert(0, joined.to.marks, 0, range.marks_kept - joined.marks_kept);
    joined.to = std::move(range.to);
  }
  std::ranges::move(batch.gaps, std::back_inserter(joined_.gaps));
  for (auto& [field, key] : batch.lookalikes) joined_.lookalikes[field] = std::move(key);
  if (!batch.cells.empty()) cells_.push_back(std::move(batch.cells));
}

Batch BatchJoiner::finish(const Schema& schema) && {
  for (auto& [stream, range] : ranges_) joined_.ranges.push_back(std::move(range));
  if (cells_.size() == 1) joined_.cells = std::move(cells_[0]);
  if (cells_.size() > 1) {
    CellTable table(CellMaker(schema, 0, 0));
    for (std::vector<Cell>& cells : cells_) {
      for (Cell& cell : cells) table.absorb(std::move(cell));
    }
    joined_.cells = table.release();
  }
  return std::move(joined_);
}

}  // namespace sketchdb
