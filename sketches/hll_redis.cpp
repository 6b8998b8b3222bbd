// After a 16-byte header, Redis has 16,384 registers of 6 bits, low bits first, or these opcodes:
//
//   00rrrrrr             ZERO    r + 1 untouched registers
//   01rrrrrr rrrrrrrr    XZERO   the same, for longer runs
//   1vvvvvrr             VAL     r + 1 registers that hold v + 1

#include "sketches/hll_redis.h"

#include <algorithm>

#include "sketches/hash.h"

namespace sketchdb {
namespace {

constexpr unsigned kIndexBits = 14;
constexpr size_t kRegisters = size_t{1} << kIndexBits;
constexpr uint64_t kSeed = 0xadc83b19;
constexpr uint8_t kLargestValue = 51;

constexpr std::string_view kMagic = "HYLL";
enum Encoding : uint8_t { kDense, kSparse };
constexpr uint64_t kCountIsStale = uint64_t{1} << 63U;
constexpr uint8_t kXzero = 0x40;
constexpr uint8_t kVal = 0x80;
constexpr uint8_t kLargestVal = 32;
constexpr size_t kLongestZero = 64;
constexpr size_t kLongestVal = 4;
constexpr size_t kMostOpcodeBytes =
    3000 - 16;  // Redis's usual hll-sparse-max-bytes, less the header.

uint64_t murmur64a(std::string_view bytes, uint64_t seed) {
  constexpr uint64_t kMultiplier = 0xc6a4a7935bd1e995ULL;
  const auto mix = [](uint64_t x) { return x ^ x >> 47U; };
  uint64_t hash = seed ^ bytes.size() * kMultiplier;
  for (; bytes.size() >= 8; bytes.remove_prefix(8))
    hash = (hash ^ mix(load<uint64_t>(bytes.data()) * kMultiplier) * kMultiplier) * kMultiplier;
  if (!bytes.empty()) hash = (hash ^ load_short(bytes.data(), bytes.size())) * kMultiplier;
  return mix(mix(hash) * kMultiplier);
}

// Empty if a register is too large for them.
std::string opcodes(std::span<const uint8_t> registers) {
  std::string bytes;
  for (size_t at = 0, run = 0; at < kRegisters; at += run) {
    const uint8_t value = registers[at];
    if (value > kLargestVal) return {};
    const size_t longest = std::min(kRegisters - at, value == 0 ? kRegisters : kLongestVal);
    for (run = 1; run < longest && registers[at + run] == value;) ++run;
    if (value == 0 && run > kLongestZero) bytes += static_cast<char>(kXzero | (run - 1) >> 8U);
    bytes += static_cast<char>(value == 0 ? run - 1 : kVal | (value - 1U) << 2U | (run - 1));
  }
  return bytes;
}

void read_opcodes(ByteReader& in, std::span<uint8_t> registers) {
  while (!registers.empty()) {
    const unsigned opcode = in.get<uint8_t>();
    const size_t run = 1 + (opcode >= kVal     ? opcode & 3U
                            : opcode >= kXzero ? (opcode & 63U) << 8U | in.get<uint8_t>()
                                               : opcode);
    require(run <= registers.size(), "its runs add up to more than 16,384 registers");
    if (opcode >= kVal) std::ranges::fill(registers.first(run), (opcode >> 2U & 31U) + 1);
    registers = registers.subspan(run);
  }
}

}  // namespace

void RedisHll::add(const Item& item, double /*weight*/) {
  // Redis is sent a number as text. Only text longer than a number's 8 bytes is ever shortened.
  const uint64_t hash =
      murmur64a(item.identity.size() > 8 ? item.identity : item.text, kSeed ^ seed_change());
  add_coupon(low_bits_coupon(hash, kIndexBits));
}

void RedisHll::export_to(ByteWriter& out) const {
  std::vector<uint8_t> values = registers();
  for (uint8_t& value : values) value = std::min(value, kLargestValue);
  const std::string runs = opcodes(values);
  const bool sparse = !runs.empty() && runs.size() <= kMostOpcodeBytes;
  out.bytes(kMagic);
  out.put<uint32_t>(sparse ? kSparse : kDense);
  out.put(kCountIsStale);
  if (sparse) return out.bytes(runs);
  write_six_bit_registers(values, out);
}

void RedisHll::import_from(ByteReader& in) {
  require(in.bytes(std::min(kMagic.size(), in.remaining())) == kMagic,
          "it does not start with HYLL");
  const auto encoding = static_cast<uint8_t>(in.get<uint32_t>());
  require(encoding <= kSparse, "its encoding is neither dense nor sparse");
  in.get<uint64_t>();  // A count, which may be stale.
  std::vector<uint8_t> values(kRegisters);
  if (encoding == kSparse) {
    read_opcodes(in, values);
  } else {
    read_six_bit_registers(in, values);
  }
  require(std::ranges::max(values) <= kLargestValue, "a register is over 51");
  add_registers(values);
  // redis-cli ends what it prints with a newline.
  if (in.remaining() == 1) require(in.get<char>() == '\n', "bytes follow the end");
}

template void fold<RedisHll>(const Feed&);

}  // namespace sketchdb
