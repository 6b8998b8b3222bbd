#include <doctest/doctest.h>

#include "sketches/count_bytes.h"
#include "tests/sketches/helpers.h"

namespace sketchdb::test {
namespace {

TEST_CASE("MurmurHash3 gives the hash that DataSketches does") {
  const Hash128 hash = murmur3("a", kDataSketchesSeed);
  CHECK(hash.h1 == 0xf6020f0aa43b822f);
  CHECK(hash.h2 == 0xc51f4ded6e1eb0fe);
  const std::string_view seed("\x29\x23\0\0\0\0\0\0", 8);
  CHECK((murmur3(seed, 0).h1 & 0xffffU) == 0x93cc);
}

TEST_CASE("MurmurHash3 passes SMHasher's check over every length to 255") {
  std::string key;
  std::string hashes;
  for (uint64_t size = 0; size < 256; key += static_cast<char>(size++))
    ByteWriter(hashes).put(murmur3(key, 256 - size));
  CHECK(static_cast<uint32_t>(murmur3(hashes, 0).h1) == 0x6384ba69);
}

TEST_CASE("xxh3 is the 64-bit XXH3") { CHECK(xxh3("") == 0x2d06800538d394c2); }

TEST_CASE("varints come back at each length") {
  for (unsigned bits = 0; bits < 64; ++bits) {
    for (const uint64_t value : {uint64_t{1} << bits, UINT64_MAX >> (63 - bits)}) {
      std::string bytes;
      ByteWriter(bytes).varint(value);
      CHECK(bytes.size() == bits / 7 + 1);
      CHECK(ByteReader(bytes).varint() == value);
    }
  }
}

TEST_CASE("a reader refuses what does not fit") {
  CHECK_THROWS_AS(ByteReader("abc").get<uint32_t>(), Error);
  CHECK_THROWS_AS(ByteReader("abc").bytes(UINT64_MAX), Error);
  CHECK_THROWS_AS(ByteReader("\4abc").sized(), Error);
  CHECK_THROWS_AS(ByteReader("a").finish(), Error);
  CHECK_THROWS_AS(ByteReader("\x80").varint(), Error);
  CHECK_THROWS_AS(ByteReader(std::string(11, '\x80')).varint(), Error);
  CHECK_THROWS_AS(ByteReader(std::string(9, '\x80') + '\2').varint(), Error);
}

TEST_CASE("count_bytes agrees with a plain count, also where a lane would overflow") {
  Dice dice(1);
  for (const size_t size : {0, 1, 63, 64, 65, 16'319, 16'320, 16'384, 70'001}) {
    std::string bytes(size, '\xff');
    CHECK(count_bytes(bytes, '\xff') == size);
    for (char& byte : bytes) byte = static_cast<char>(dice.below(3));
    CHECK(count_bytes(bytes, 0) == static_cast<size_t>(std::ranges::count(bytes, 0)));
  }
}

}  // namespace
}  // namespace sketchdb::test
