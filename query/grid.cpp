#include "query/grid.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"

namespace sketchdb {
namespace {

// One long key should not push every other row across the screen.
constexpr size_t kWidestColumn = 72;

// fmt pads by display width, so the padding that it adds gives the width away.
size_t display_width(const std::string& text) {
  const size_t room = 2 * text.size() + 1;
  return room - (fmt::formatted_size("{:<{}}", text, room) - text.size());
}

}  // namespace

void Grid::add(std::vector<std::string> row) {
  while (!row.empty() && row.back().empty()) row.pop_back();
  for (std::string& entry : row) entry = printable(entry);
  right_.resize(std::max(right_.size(), row.size()));
  rows_.push_back(std::move(row));
}

void Grid::align_right(size_t column) {
  right_.resize(std::max(right_.size(), column + 1));
  right_[column] = true;
}

std::string Grid::text() const {
  std::vector<size_t> widths(right_.size());
  for (const auto& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) {
      if (i + 1 == row.size() && !right_[i]) continue;
      widths[i] = std::max(widths[i], std::min(display_width(row[i]), kWidestColumn));
    }
  }
  std::string out;
  for (const auto& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) {
      const bool last = i + 1 == row.size();
      out += right_[i] ? fmt::format("{:>{}}", row[i], widths[i])
                       : fmt::format("{:<{}}", row[i], last ? 0 : widths[i]);
      if (!last) out += "   ";
    }
    out += '\n';
  }
  return out;
}

}  // namespace sketchdb
