#include "sources/decompressor.h"

#include <doctest/doctest.h>
#include <zlib.h>

#include <random>
#include <string>
#include <vector>

#include "sketches/error.h"
#include "tests/support/gzip.h"

namespace sketchdb {
namespace {

// One member as zlib writes it, with a random choice of level and optional header fields.
std::string gzip_member(std::string text, std::mt19937& random) {
  const auto level = static_cast<int>(random() % 10);
  std::string label = "access.log.1";
  auto* bytes = reinterpret_cast<Bytef*>(label.data());
  gz_header header{};
  if (random() % 2 == 0) header.name = bytes;
  if (random() % 3 == 0) header.comment = bytes;
  if (random() % 3 == 0) header.extra = bytes;
  header.extra_len = 6;
  header.hcrc = random() % 3 == 0 ? 1 : 0;
  return testing::gzipped(std::move(text), level, 8, &header);
}

struct Unpacked {
  std::string text;
  bool whole = false;
};

// Feeds and drains it in pieces of random size.
Unpacked unpack(std::string_view packed, std::mt19937& random) {
  const auto decompressor = Decompressor::detect("\x1f\x8b");
  const size_t largest = random() % 2 == 0 ? 9 : 70'000;
  std::vector<char> out(1 + random() % 100'000);
  Unpacked result;
  for (std::string_view piece;;) {
    const size_t size = decompressor->run(piece, out);
    result.text.append(out.data(), size);
    if (size > 0 || !piece.empty()) continue;
    if (packed.empty()) break;
    piece = packed.substr(0, 1 + random() % largest);
    packed.remove_prefix(piece.size());
  }
  result.whole = decompressor->at_boundary();
  return result;
}

std::string some_lines(std::mt19937& random) {
  std::string text;
  for (size_t left = random() % (random() % 4 == 0 ? 20'000 : 5); left > 0; --left) {
    text += "line " + std::to_string(random() % 1000) + "\n";
  }
  return text;
}

TEST_CASE("gzip members read back whole, however their bytes arrive") {
  for (unsigned seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    std::string text;
    std::string packed;
    for (size_t members = 1 + random() % 4; members > 0; --members) {
      const std::string part = some_lines(random);
      text += part;
      packed += gzip_member(part, random);
    }
    const Unpacked all = unpack(packed + std::string(random() % 3 * 100, '\0'), random);
    REQUIRE(all.whole);
    REQUIRE((all.text == text));

    const Unpacked cut = unpack(packed.substr(0, packed.size() - 1 - random() % 15), random);
    REQUIRE_FALSE(cut.whole);
    REQUIRE(text.starts_with(cut.text));

    packed[packed.size() - 1 - random() % 8] ^= 1;
    REQUIRE_THROWS_AS(unpack(packed, random), Error);
  }
}

}  // namespace
}  // namespace sketchdb
