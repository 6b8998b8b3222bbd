#include <fmt/format.h>

#include <tuple>

#include "model/parcel.h"
#include "model/schema_yaml.h"
#include "model/text.h"
#include "model/value.h"

namespace sketchdb {
namespace {

constexpr size_t kMostMemory = 512'000'000;
constexpr size_t kMostHeaders = 64;
constexpr uint64_t kMostEvents = uint64_t{1} << 44U;  // In a cell; far from overflowing a sum.
constexpr Span kWritableTimes{-30'000 * kDay, 2'900'000 * kDay};  // The years 1888 to 9909.

}  // namespace

const ParcelReader::Fit& ParcelReader::fit_of(const std::string& header) try {
  if (const auto known = fits_.find(header); known != fits_.end()) return known->second;
  Schema theirs = read_header(header);
  // Only the finest cells travel, so the coarser tiers are each file's own affair.
  if (theirs.tiers[0].width == schema_.tiers[0].width) theirs.tiers = schema_.tiers;
  match_schemas(schema_, theirs);
  Fit fit;
  for (const SketchSpec& sketch : theirs.sketches) {
    if (!fit.places.emplace_back(schema_.find_sketch(sketch.name())))
      fit.ignored.push_back(sketch.name());
  }
  if (fits_.size() == kMostHeaders) fits_.clear();
  return fits_[header] = std::move(fit);
} catch (const Error& error) {
  throw Mismatch(fmt::format("the batch's schema does not fit: {}", error.what()));
}

// Answers print a tuple's values as they are.
void ParcelReader::check_tuple(std::string_view tuple) const {
  if (tuple == kOverflowTuple) return;
  auto dim = schema_.dims.begin();
  for (const std::string_view value : tuple_values(tuple, schema_.dims.size())) {
    const std::optional<FieldType> type = schema_.find_field(*dim++)->type;
    const bool numeric = type == FieldType::kInt || type == FieldType::kNumber;
    require(is_utf8(value) && (!numeric || value.empty() || parse_number(value)),
            "a tuple holds an impossible value");
  }
}

Cell ParcelReader::read_cell(ByteReader& in, const Fit& fit, const CellMaker& maker) {
  const auto times = in.get<Span>();
  require(!times.empty() && kWritableTimes.overlap(times) == times,
          "a cell's times are impossible");
  if (!bucket_.contains(times.from))
    bucket_ = calendar_.bucket(times.from, schema_.tiers[0].period());
  require(times.to <= bucket_.to, "a cell spans two buckets; do both hosts have the same tzdata?");
  const std::string_view tuple = in.sized();
  check_tuple(tuple);
  Cell cell = maker.cell(bucket_, tuple);
  cell.times = times;
  cell.events = in.varint();
  require(cell.events >= 1 && cell.events <= kMostEvents, "a cell's count is impossible");
  for (Slot& slot : cell.slots) slot.without = cell.events;
  for (const std::optional<size_t> place : fit.places) {
    const uint64_t without = in.varint();
    require(without <= cell.events, "a sketch lacks more events than its cell has");
    ByteReader image(in.sized());
    if (!place) continue;
    cell.slots[*place].without = without;
    try {
      if (image.remaining() > 0) cell.slots[*place].sketch->read(image);
      image.finish();
      require(cell.slots[*place].sketch->counted() <= cell.events - without,
              "it has more values than its cell has events");
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", printable(schema_.sketches[*place].name()), error.what()));
    }
  }
  return cell;
}

ParcelReader::Read ParcelReader::read(Parcel parcel) {
  const Fit& fit = fit_of(parcel.header);
  std::erase_if(parcel.lookalikes, [&](const auto& one) { return !schema_.find_field(one.first); });
  Read read{{{},
             std::move(parcel.ranges),
             std::move(parcel.gaps),
             std::move(parcel.lookalikes),
             std::move(parcel.sender)},
            0,
            fit.ignored};
  std::vector<Cell>& cells = read.batch.cells;
  const CellMaker maker(schema_, 0, xxh3(parcel.cells));
  try {
    for (ByteReader in(parcel.cells); in.remaining() > 0;) {
      Cell cell = read_cell(in, fit, maker);
      require(cells.empty() || std::tie(cells.back().bucket.from, cells.back().tuple) <
                                   std::tie(cell.bucket.from, cell.tuple),
              "they are out of order");
      read.memory += cell.memory();
      if (read.memory > kMostMemory) throw Error("they take over " + byte_size(kMostMemory));
      cells.push_back(std::move(cell));
    }
  } catch (const Error& error) {
    throw Error(fmt::format("the batch is corrupt in its cells: {}", error.what()));
  }
  return read;
}

}  // namespace sketchdb
