#include "model/parcel.h"

#include <doctest/doctest.h>

#include <random>

#include "model/schema_yaml.h"
#include "tests/support/sample_file.h"

namespace sketchdb {
namespace {

using namespace sample;

const Schema kSchema = Shape{.sketches =
                                 "user:distinct,user:topk:10,wait_ms:histogram,wait_ms:stats,"
                                 "size:quantile"}
                           .schema();

std::vector<Event> random_events(std::mt19937& random, size_t count) {
  std::vector<Event> events;
  while (events.size() < count) {
    events.push_back({at("2026-06-09 12:00") + static_cast<Time>(random() % 120) * kSecond,
                      random() % 2 == 0 ? "web" : "", "200", std::to_string(random() % 20),
                      1 + random() % 50, random() % 50});
  }
  return events;
}

Parcel full_parcel() {
  std::mt19937 random(1);
  Batch batch = batch_of(kSchema, random_events(random, 16));
  batch.ranges = {{"edge/file:1", 0, {90, "family", "digest", "marks"}},
                  {"pipe:2", 0, {7, {}, {}, {}}}};
  batch.gaps = {{{at("2026-06-01"), at("2026-06-02")}, "lost"}};
  batch.lookalikes = {{"user", "usr"}};
  return Parcel::of(batch, "edge", write_header(kSchema));
}

// The frame is a magic of 4 bytes, a version of 4, and a checksum of 8 over the rest.
std::string with_mended_checksum(std::string bytes) {
  if (bytes.size() >= 16)
    store(&bytes[8], xxh3(std::string_view(bytes).substr(16), kParcelVersion));
  return bytes;
}

// Returns whether it was read. If so, a file can take it, stays sound and answers.
bool is_harmless(const std::string& bytes, ParcelReader& reader, Sample& file) {
  Batch batch;
  const std::string failure = failure_of([&] { batch = reader.read(Parcel::decode(bytes)).batch; });
  if (!failure.empty()) {
    CHECK_MESSAGE(failure.starts_with("the batch"), failure);
    return false;
  }
  batch.ranges.clear();
  batch.gaps.clear();
  REQUIRE(file.store().commit(std::move(batch)).taken);
  return true;
}

TEST_CASE("a parcel comes back as it went") {
  const std::string bytes = full_parcel().encode();
  ParcelReader::Read read = ParcelReader(kSchema).read(Parcel::decode(bytes));
  CHECK(read.batch.sender == "edge");
  CHECK(read.batch.cells.size() == 4);
  CHECK(read.ignored_sketches.empty());
  CHECK(Parcel::of(read.batch, "edge", write_header(kSchema)).encode() == bytes);
}

TEST_CASE("every truncation and every flipped bit of a parcel is refused") {
  const std::string bytes = full_parcel().encode();
  for (size_t i = 0; i < bytes.size(); ++i) {
    for (const std::string& cut : {bytes.substr(0, i), with_mended_checksum(bytes.substr(0, i))})
      CHECK(has(failure_of([&] { Parcel::decode(cut); }), "corrupt in its"));
    for (unsigned bit = 0; bit < 8; ++bit) {
      std::string flipped = bytes;
      flipped[i] = static_cast<char>(static_cast<uint8_t>(flipped[i]) ^ (1U << bit));
      CHECK_THROWS_AS(Parcel::decode(flipped), Error);
    }
  }
}

TEST_CASE("damage under a mended checksum is refused by name, or harms no file") {
  const Parcel whole = full_parcel();
  const std::string bytes = whole.encode();
  ParcelReader reader(kSchema);
  Sample file(kSchema);
  std::mt19937 random(2);
  const auto flipped = [&](std::string text, size_t i) {
    text[i] = static_cast<char>(static_cast<uint8_t>(text[i]) ^ (1U << random() % 8));
    return text;
  };
  for (size_t i = 16; i < bytes.size(); ++i)
    is_harmless(with_mended_checksum(flipped(bytes, i)), reader, file);
  size_t whole_cells = 0;
  for (size_t i = 0; i < whole.cells.size(); ++i) {
    Parcel parcel = whole;
    parcel.cells = flipped(whole.cells, i);
    is_harmless(parcel.encode(), reader, file);
    parcel.cells = whole.cells.substr(0, i);
    whole_cells += is_harmless(parcel.encode(), reader, file) ? 1 : 0;
  }
  CHECK(whole_cells == 4);
  file.store().settle();
  CHECK(file.faults().empty());
  CHECK_NOTHROW(
      file.query("SELECT service, uniq(user), top(user, 3), median(wait_ms), median(size), "
                 "avg(wait_ms) GROUP BY service"));
}

TEST_CASE("a sketch cannot claim more values than its cell has events") {
  std::mt19937 random(1);
  Batch batch = batch_of(kSchema, random_events(random, 50));
  --batch.cells[0].events;
  const Parcel parcel = Parcel::of(batch, "edge", write_header(kSchema));
  CHECK(has(failure_of([&] { ParcelReader(kSchema).read(parcel); }), "more values than its cell"));
}

TEST_CASE("sketches are matched by name, and one that the sender lacks is marked") {
  const Schema ours = Shape{.sketches = "size:stats,wait_ms:stats"}.schema();
  const ParcelReader::Read read = ParcelReader(ours).read(full_parcel());
  CHECK(read.ignored_sketches.size() == 4);
  for (const Cell& cell : read.batch.cells) {
    CHECK(cell.slots[0].without == cell.events);
    CHECK(cell.slots[1].without == 0);
    CHECK_FALSE(cell.slots[1].sketch->empty());
  }
}

TEST_CASE("joined batches have the cells of all their events, and one range for each stream") {
  const Schema schema = Shape{.sketches = "user:distinct,wait_ms:histogram,wait_ms:stats"}.schema();
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    std::map<std::string, Position> now{{"a", {5, "f", "d", "start"}}, {"b", {}}};
    const auto before = now;
    std::vector<Event> all;
    BatchJoiner joiner;
    const size_t count = 1 + random() % 6;
    for (size_t i = 0; i < count; ++i) {
      const std::vector<Event> events = random_events(random, random() % 5);
      all.insert(all.end(), events.begin(), events.end());
      Batch batch = batch_of(schema, events);
      batch.gaps.push_back({{0, 1}, "lost"});
      for (auto& [name, position] : now) {
        if (i > 0 && random() % 2 == 0) continue;
        Range range{name, position.offset, {}, random() % (position.marks.size() + 1)};
        position.offset += 1 + random() % 9;
        position.marks += std::string(random() % 3, static_cast<char>('a' + i));
        range.to = position;
        range.to.marks.erase(0, range.marks_kept);
        batch.ranges.push_back(range);
      }
      REQUIRE(joiner.is_continued_by(batch.ranges));
      const std::vector<Range> ranges = batch.ranges;
      joiner.add(std::move(batch));
      CHECK(joiner.is_continued_by(ranges) == ranges.empty());
    }
    Batch joined = std::move(joiner).finish(schema);
    Batch expected = batch_of(schema, all);
    CHECK(Parcel::of(joined, "", "").cells == Parcel::of(expected, "", "").cells);
    CHECK(joined.gaps.size() == count);
    REQUIRE(joined.ranges.size() == 2);
    for (const Range& range : joined.ranges) {
      const Position& start = before.at(range.stream);
      CHECK(range.from == start.offset);
      CHECK(range.to.offset == now[range.stream].offset);
      CHECK(start.marks.substr(0, range.marks_kept) + range.to.marks == now[range.stream].marks);
    }
  }
}

}  // namespace
}  // namespace sketchdb
