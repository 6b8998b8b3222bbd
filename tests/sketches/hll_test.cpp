#include <doctest/doctest.h>

#include <cmath>

#include "model/cell_codec.h"
#include "sketches/hll_image.h"
#include "tests/sketches/helpers.h"

namespace sketchdb::test {
namespace {

Tested counting(int precision, int from, int to) {
  Tested sketch("distinct", precision);
  sketch.add_range(from, to);
  return sketch;
}

// Quicker than add_range().
void add_integers(Sketch& sketch, uint64_t from, uint64_t to) {
  for (uint64_t i = from; i < to; ++i) sketch.add({{}, {reinterpret_cast<const char*>(&i), 8}}, 1);
}

TEST_CASE("small HyperLogLogs have the bytes of DataSketches") {
  const auto image_of = [](std::string_view key) {
    Tested sketch("distinct", 12);
    if (!key.empty()) sketch.add(key);
    return hex(sketch.bytes());
  };
  CHECK(image_of("") == "0201070c030c0000");
  CHECK(image_of("a") == "0201070c030801002f823b04");
  CHECK(image_of({"\1\0\0\0\0\0\0\0", 8}) == "0201070c030801002bf2fb06");
  CHECK(image_of({"\0\0\0\0\0\0\xf0\x3f", 8}) == "0201070c030801000ba59d0f");
}

TEST_CASE("a sparse HyperLogLog counts exactly, however often items repeat") {
  for (const int count : {0, 1, 7, 8, 100, 1'536}) {
    Tested sketch("distinct", 14);
    for (int round = 0; round < 5; ++round) sketch.add_range(0, count);
    CHECK(is_exactly(sketch.ask(kDistinct), count));
    CHECK(sketch.bytes().size() == (count < 8 ? 8 : 12) + 4 * count);
  }
  CHECK(counting(14, 0, 1'537).bytes().size() == 40 + 8'192);
}

TEST_CASE("a large sparse HyperLogLog allows for items that share a coupon") {
  const Interval count = counting(21, 0, 150'000).ask(kDistinct);
  CHECK(count.holds(150'000));
  CHECK(count.upper - count.lower < 32);
  // These have no such pair 96 times in 100, and then 93 times.
  CHECK(counting(16, 0, 4'000).ask(kDistinct).upper == 4'000);
  CHECK(counting(16, 0, 5'500).ask(kDistinct).upper == 5'501);
}

TEST_CASE("a dense HyperLogLog at p = 14 is within 1.6%") {
  const Interval count = counting(14, 0, 500'000).ask(kDistinct);
  CHECK(count.holds(500'000));
  CHECK(count.upper / count.value > 1.015);
  CHECK(count.upper / count.value < 1.0165);
}

TEST_CASE("merged registers equal those of the union") {
  for (const auto [first, second] : std::vector<std::array<int, 2>>{
           {30'000, 30'000}, {30'000, 100}, {100, 30'000}, {1'500, 1'500}, {20, 20}}) {
    const int start = first - std::min(first, second) / 3;
    Tested merged = counting(14, 0, first).reloaded();
    merged->merge(*counting(14, start, start + second).reloaded());
    CHECK(merged.bytes() == counting(14, 0, start + second).bytes());
  }
}

TEST_CASE("counts from 30,000 to 60,000 at p = 14 have no bias") {
  constexpr int kTrials = 100;  // The mean error then varies by 0.07%.
  std::array<double, 31> bias{};
  for (uint64_t trial = 0; trial < kTrials; ++trial) {
    Tested sketch("distinct", {14, scramble(trial + 1)});
    for (uint64_t step = 0, count = 0; step < bias.size(); ++step) {
      const uint64_t from = count;
      count = 30'000 + 1'000 * step;
      add_integers(*sketch, from, count);
      bias[step] += (sketch.ask(kDistinct).value / static_cast<double>(count) - 1) / kTrials;
    }
  }
  for (const double error : bias) CHECK(std::abs(error) < 0.0025);
}

TEST_CASE("registers of every value survive the four-bit image") {
  for (const uint8_t least : {0, 3, 48, 63}) {
    std::vector<uint8_t> registers(128);
    for (size_t i = 0; i < registers.size(); ++i)
      registers[i] = static_cast<uint8_t>(least + i % (64 - least));
    std::string bytes;
    ByteWriter out(bytes);
    write_dense_image(7, registers, out);
    ByteReader in(bytes);
    std::vector<uint32_t> coupons;
    std::vector<uint8_t> read;
    read_hll_image(in, coupons, read);
    CHECK(read == registers);
  }
}

TEST_CASE("the precision and the hash seed both matter") {
  CHECK_THROWS_WITH(Tested("distinct", 14).loaded_from(counting(12, 0, 5).bytes()),
                    "the HyperLogLog has another precision");
  Tested salted("distinct", {12, 77});
  salted.add_range(0, 5);
  CHECK(salted.bytes() != counting(12, 0, 5).bytes());
}

TEST_CASE("items that may be in raise only the upper end of a distinct count") {
  const Question question{&kDistinct, {}, 0};
  const Interval some = counting(14, 0, 100)->ask(question, *counting(14, 60, 300), 0.25).interval;
  CHECK((some.lower == 100 && some.value == 150 && some.upper == 300));
  const Interval none = counting(14, 0, 0)->ask(question, *counting(14, 0, 40), 0.5).interval;
  CHECK((none.lower == 0 && none.value == 20 && none.upper == 40));
  const Tested dense = counting(14, 0, 9'000);
  const Interval many = dense->ask(question, *counting(14, 5'000, 20'000), 1).interval;
  CHECK(many.lower == dense.ask(kDistinct).lower);
  CHECK(many.upper == counting(14, 0, 20'000).ask(kDistinct).upper);
}

TEST_CASE("a dense HyperLogLog at p = 14 is stored in at most 6,150 bytes at any count") {
  Schema schema;
  schema.sketches = {SketchSpec::parse("ip:distinct:14")};
  schema.complete();
  Cell cell = CellMaker(schema, 0, 1).cell({}, "");
  CellCodec codec;
  size_t largest = 0;
  for (uint64_t from = 0, to = 1'537; to < 12'000'000; from = to, to += to / 8) {
    add_integers(*cell.slots[0].sketch, from, to);
    cell.trim();
    largest = std::max(largest, codec.encode(cell, schema).size());
  }
  CHECK(largest <= 6'150);
}

}  // namespace
}  // namespace sketchdb::test
