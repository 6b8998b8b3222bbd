#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "model/parcel.h"
#include "tests/support/sample_file.h"

namespace sketchdb {
namespace {

using namespace sample;

Span times_after(const std::vector<Span>& entries, size_t entry) {
  Span times;
  for (; entry < entries.size(); ++entry) times.cover(entries[entry]);
  return times;
}

TEST_CASE("what has left an outbox is covered, and exactly so since the last delivery") {
  for (unsigned seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    OutboxState state;
    std::vector<Span> entries;
    for (bool outage = false; entries.size() < 1000; outage ^= random() % 200 == 0) {
      const auto from = static_cast<Time>(entries.size() * 10 - random() % 500);
      entries.push_back(random() % 8 == 0 ? Span() : Span{from, from + 10});
      if (!outage) state.delivered = entries.size();
      state.note_removal(entries.back());
      REQUIRE(state.times_removed_after(state.delivered) == times_after(entries, state.delivered));
    }
    state = OutboxState::decode(state.encode());
    for (size_t entry = 0; entry <= entries.size(); ++entry) {
      const Span lost = times_after(entries, entry);
      const Span gap = state.times_removed_after(entry);
      CHECK(gap.overlap(lost) == lost);
      // It takes in no more than a tenth as many entries again.
      const Span most = times_after(entries, entry - std::min(entry, (1000 - entry) / 10 + 8));
      CHECK(most.overlap(gap) == gap);
    }
  }
}

TEST_CASE("an outbox's state stays small, and survives its encoding") {
  OutboxState state;
  state.sender = "edge";
  state.begin_stream();
  state.aliases = {{"edge/file:1", "edge/file:2"}};
  state.doubted = OutboxState::kEveryEntry;
  state.followed_since = 5;
  for (Time time = 0; time < 20'000; ++time) state.note_removal({time, time + 1});
  const std::string bytes = state.encode();
  CHECK(bytes.size() < 3300);
  CHECK(OutboxState::decode(bytes).encode() == bytes);
  CHECK_THROWS_AS(OutboxState::decode(bytes.substr(0, bytes.size() - 1)), Error);
}

TEST_CASE("a new stream starts at 0, and tells only of its own entries") {
  OutboxState state;
  state.sender = "edge";
  state.followed_since = 5;
  state.note_removal({10, 20});
  state.delivered = 1;
  state.note_removal({30, 40});
  state.begin_stream();
  CHECK(is_outbox(state.stream));
  const Position position = state.position_after(3, 77, {50, 60});
  const Stamp stamp = Stamp::decode(position.digest);
  CHECK(position.offset == 2);
  CHECK(stamp.entry_hash == 77);
  CHECK(stamp.followed_since == 5);
  CHECK(stamp.times == Span{30, 60});
  CHECK(state.owns_stream());
  state.sender = "edg";
  CHECK_FALSE(state.owns_stream());
}

TEST_CASE("an outbox keeps its newest entries within its limit") {
  Sample file;
  file.store().use_outbox([](Outbox& outbox) { outbox.open("edge", 3000); });
  const Time start = at("2026-06-09");
  for (Time i = 0; i < 40; ++i) file.add({{start + i * kMinute}});
  file.store().use_outbox([&](Outbox& outbox) {
    const OutboxState& state = outbox.state;
    uint64_t bytes = 0;
    for (uint64_t n = state.removed + 1; n <= 40; ++n)
      bytes += outbox.entry(n).value_or(OutboxEntry()).parcel.size();
    CHECK(state.bytes == bytes);
    CHECK((bytes <= 3000 && bytes > 2000));
    CHECK(state.dropped == state.removed);
    CHECK(state.times_removed_after(0) ==
          Span{start, start + static_cast<Time>(state.removed - 1) * kMinute + 1});
  });
  CHECK(file.exact("count(*)") == 40);
}

TEST_CASE("batches committed together are judged as if one by one, and queued as one") {
  const Schema schema = Shape().schema();
  const auto offsets = [](const std::vector<Stream>& streams) {
    std::string text;
    for (const auto& [name, position] : streams)
      text += name + std::to_string(position.offset) + position.marks + " ";
    return text;
  };
  std::mt19937 random(3);
  Sample together(schema);
  Sample singly(schema);
  Sample upstream(schema);
  together.store().use_outbox([](Outbox& outbox) { outbox.open("relay", 1'000'000); });
  uint64_t taken = 0;
  for (int round = 0; round < 30; ++round) {
    std::vector<Batch> batches;
    std::vector<Receipt> expected;
    for (size_t left = random() % 8; left > 0; --left) {
      const std::vector<Event> events{{at("2026-06-09") + round * kSecond, "web", "200", "ann", 1}};
      Batch batch = batch_of(schema, events);
      for (const std::string name : {"a", "b"}) {
        if (name == "b" && random() % 2 == 0) continue;
        const std::vector<Stream> known = singly.store().streams({name, "", ""}, 1);
        const uint64_t from =
            (known.empty() ? 0 : known[0].position.offset) + (random() % 5 == 0 ? 1 : 0);
        batch.ranges.push_back({name, from, {from + 2, "f", "d", std::string(from + 2, 'm')}});
      }
      batches.push_back(batch_of(schema, events));
      batches.back().ranges = batch.ranges;
      taken += expected.emplace_back(singly.store().commit(std::move(batch))).taken ? 1 : 0;
    }
    const std::vector<Receipt> receipts = together.store().commit_each(std::move(batches));
    REQUIRE(receipts.size() == expected.size());
    for (size_t i = 0; i < receipts.size(); ++i) {
      CHECK(receipts[i].taken == expected[i].taken);
      CHECK(offsets(receipts[i].standing) == offsets(expected[i].standing));
    }
    together.store().use_outbox([&](Outbox& outbox) {
      const bool any = std::ranges::any_of(receipts, &Receipt::taken);
      REQUIRE(outbox.state.added - outbox.state.removed == (any ? 1 : 0));
      const std::optional<OutboxEntry> entry = outbox.entry(outbox.state.added);
      if (!entry) return;
      Batch shipped = ParcelReader(schema).read(Parcel::decode(entry->parcel)).batch;
      CHECK(upstream.store().commit(std::move(shipped)).taken);
      outbox.acknowledge(entry->number);
    });
  }
  CHECK(taken > 50);
  for (Sample* file : {&together, &upstream}) {
    CHECK(file->exact("sum(wait_ms)") == taken);
    CHECK(offsets(file->store().streams({}, 9)) == offsets(singly.store().streams({}, 9)));
  }
}

}  // namespace
}  // namespace sketchdb
