#include "model/cell_table.h"

#include <doctest/doctest.h>

#include <map>
#include <random>

#include "tests/support/sample_file.h"

namespace sketchdb::sample {
namespace {

TEST_CASE("a table of cells agrees with a map as it grows, and is released in order") {
  const Schema schema = Shape{.sketches = "size:stats"}.schema();
  const CellMaker maker(schema, 0, 0);
  CellTable table(maker);
  std::map<std::pair<Time, std::string>, uint64_t> counts;
  std::mt19937 random(1);
  for (int i = 0; i < 30'000; ++i) {
    const Time start = (static_cast<Time>(random() % 20) - 10) * kMinute;
    // Long tuples differ only past the bytes that the table compares first.
    const std::string prefix(random() % 3 * 20, 'x');
    std::string tuple;
    ByteWriter(tuple).sized(prefix + std::to_string(random() % 200));
    ++counts[{start, tuple}];
    if (i % 2 == 0) {
      ++table.at({start, start + kMinute}, tuple, KeyStart::of(tuple)).events;
    } else {
      Cell cell = maker.cell({start, start + kMinute}, tuple);
      cell.events = 1;
      table.absorb(std::move(cell));
    }
    if (i % 1000 == 0) table.trim_idle();
  }
  const size_t memory = table.memory();
  const std::vector<Cell> cells = table.release();
  REQUIRE(cells.size() == counts.size());
  size_t held = 0;
  auto expected = counts.begin();
  for (const Cell& cell : cells) {
    REQUIRE(std::pair(cell.bucket.from, cell.tuple) == expected->first);
    REQUIRE(cell.events == (expected++)->second);
    held += cell.memory();
  }
  CHECK(table.size() == 0);
  CHECK((memory >= held && memory < 2 * held));
}

}  // namespace
}  // namespace sketchdb::sample
