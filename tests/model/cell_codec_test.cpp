#include "model/cell_codec.h"

#include <doctest/doctest.h>

#include <random>
#include <set>

#include "model/zero_packing.h"
#include "tests/support/sample_file.h"

namespace sketchdb::sample {
namespace {

const Schema& every_kind() {
  static const Schema schema =
      Shape{.sketches = "user:distinct:12,user:topk,wait_ms:histogram,wait_ms:quantile,size:stats"}
          .schema();
  return schema;
}

Cell cell_of(int count) {
  std::vector<Event> events(static_cast<size_t>(count));
  for (int i = 0; Event & event : events) {
    event.user = "user" + std::to_string(++i);
    event.wait_ms = i;
  }
  Cell cell = std::move(batch_of(every_kind(), events).cells.at(0));
  cell.trim();
  return cell;
}

Slot decoded(CellCodec& codec, std::string_view body, uint64_t events, size_t index) {
  Slot slot{CellMaker(every_kind(), 0, 0).sketch(index)};
  codec.decode(body, events, index, slot);
  return slot;
}

std::string image_of(const Slot& slot) {
  std::string image;
  ByteWriter out(image);
  slot.sketch->write(out);
  return image;
}

TEST_CASE("each sketch of a body reads back, under each packing") {
  CellCodec codec;
  std::set<char> packings;
  for (const int count : {1, 40, 500, 20'000}) {
    Cell cell = cell_of(count);
    cell.slots[1].without = 1;
    const std::string body(codec.encode(cell, every_kind()));
    packings.insert(body[1]);
    for (size_t i = 0; i < cell.slots.size(); ++i) {
      const Slot slot = decoded(codec, body, cell.events, i);
      CHECK(image_of(slot) == image_of(cell.slots[i]));
      CHECK(slot.without == cell.slots[i].without);
    }
  }
  CHECK(packings == std::set<char>{0, 1, 2});
}

TEST_CASE("a body that ends before a sketch was folded without it") {
  CellCodec codec;
  Cell cell = cell_of(3);
  cell.slots.resize(1);
  const Slot slot = decoded(codec, std::string(codec.encode(cell, every_kind())), 3, 2);
  CHECK((slot.sketch->empty() && slot.without == 3));
}

TEST_CASE("a sketch that is cut off or wrongly framed is refused") {
  CellCodec codec;
  for (const int count : {3, 500, 5000}) {
    Cell cell = cell_of(count);
    cell.slots.resize(1);
    const std::string body(codec.encode(cell, every_kind()));
    for (size_t size = 1; size < body.size(); size += 1 + size / 8) {
      CHECK_THROWS_AS(decoded(codec, body.substr(0, size), cell.events, 0), Error);
    }
  }
  using namespace std::string_literals;
  for (const std::string& body :
       {"\4\0\0"s, "\0\3\1\1x"s, "\0\2\x09\1x"s, "\0\2\xff\xff\xff\xff\x0f\1x"s}) {
    CHECK_THROWS_AS(decoded(codec, body, 3, 0), Error);
  }
}

TEST_CASE("zero packing gives back bytes of every length, and refuses stray bits") {
  std::mt19937 random(1);
  std::string scratch;
  for (size_t size = 0; size < 200; ++size) {
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random() % 3 == 0 ? 1U << random() % 8 : 0);
    std::string out(size, 'x');
    unpack_zeros(pack_zeros(bytes, scratch), out);
    CHECK(out == bytes);
  }
  const std::string packed(pack_zeros(std::string("\0a\0b", 4), scratch));
  CHECK(packed == std::string("\x0a\0\0\0\0\0\0\0ab", 10));
  std::string out(3, '\0');
  CHECK_THROWS_AS(unpack_zeros(packed, out), Error);
  out.resize(4);
  CHECK_THROWS_AS(unpack_zeros(packed + "c", out), Error);
}

}  // namespace
}  // namespace sketchdb::sample
