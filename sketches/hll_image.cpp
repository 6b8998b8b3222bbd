#include "sketches/hll_image.h"

#include <algorithm>
#include <array>

#include "sketches/hash.h"
#include "sketches/hll_estimate.h"
#include "sketches/vectorised.h"

namespace sketchdb {
namespace {

enum Mode : uint8_t { kList, kSet, kDense };
enum Type : uint8_t { kFourBits, kSixBits, kEightBits };
constexpr std::array<uint8_t, 3> kPreambleWords{2, 3, 10};
constexpr uint8_t kSerialVersion = 1;
constexpr uint8_t kFamily = 7;
constexpr uint8_t kEmpty = 4;
constexpr uint8_t kCompact = 8;
constexpr uint8_t kOutOfOrder = 16;  // Tells readers that no running estimate was kept.
constexpr size_t kLongestList = 7;
constexpr uint8_t kException = 15;  // This nibble sends the reader to the list of exceptions.

struct Preamble {
  uint8_t words;
  uint8_t serial_version;
  uint8_t family;
  uint8_t precision;
  uint8_t log_table;
  uint8_t flags;
  uint8_t count_or_least;  // A list's length, or the least of the dense registers.
  uint8_t mode_and_type;
};

// Readers rebuild a hash table of the stated size, which must stay under three quarters full.
uint8_t log_table_size(size_t entries, uint8_t least) {
  while (entries * 4 > (size_t{3} << least)) ++least;
  return least;
}

void write_preamble(Mode mode, int precision, uint8_t log_table, unsigned flags, size_t detail,
                    ByteWriter& out) {
  out.put(Preamble{kPreambleWords[mode], kSerialVersion, kFamily, static_cast<uint8_t>(precision),
                   log_table, static_cast<uint8_t>(flags | kCompact), static_cast<uint8_t>(detail),
                   mode});
}

SKETCHDB_VECTORISED void pack(const uint8_t* registers, size_t pairs, uint8_t least, char* out) {
  for (size_t i = 0; i < pairs; ++i) {
    const auto even = std::min(static_cast<uint8_t>(registers[2 * i] - least), kException);
    const auto odd = std::min(static_cast<uint8_t>(registers[2 * i + 1] - least), kException);
    out[i] = static_cast<char>(even | odd << 4U);
  }
}

// Returns the largest register.
SKETCHDB_VECTORISED uint8_t unpack(const char* packed, size_t pairs, uint8_t least, uint8_t* out) {
  uint8_t largest = 0;
  for (size_t i = 0; i < pairs; ++i) {
    const auto pair = static_cast<uint8_t>(packed[i]);
    const auto even = static_cast<uint8_t>((pair & 15U) + least);
    const auto odd = static_cast<uint8_t>((pair >> 4U) + least);
    out[2 * i] = even;
    out[2 * i + 1] = odd;
    largest = std::max(largest, std::max(even, odd));
  }
  return largest;
}

// An updatable image has its whole table, with zeros in the vacant places.
void read_coupons(const Preamble& preamble, ByteReader& in, uint32_t count,
                  std::vector<uint32_t>& coupons) {
  if ((preamble.flags & kCompact) != 0) {
    in.get_all(count, coupons);
  } else {
    require(preamble.log_table <= kCouponHashBits, "the table of coupons is too large");
    // One without exceptions states no size for their empty table.
    in.get_all(preamble.log_table == 0 ? static_cast<uint32_t>(in.remaining() / 4)
                                       : 1U << preamble.log_table,
               coupons);
    std::erase(coupons, 0);
    require(coupons.size() == count, "the coupons are miscounted");
  }
  require(std::all_of(coupons.begin(), coupons.end(), coupon_value), "a coupon has no value");
}

void read_registers(const Preamble& preamble, ByteReader& in, std::vector<uint8_t>& registers) {
  constexpr const char* kTooLarge = "a register is over 63";
  in.bytes(3 * sizeof(double) + sizeof(uint32_t));  // All of it follows from the registers.
  const auto exception_count = in.get<uint32_t>();
  const uint32_t count = 1U << preamble.precision;
  const unsigned type = preamble.mode_and_type >> 2U;
  if (type == kEightBits) {
    in.get_all(count, registers);
    return require(std::ranges::max(registers) <= kLargestRegister, kTooLarge);
  }
  ByteReader packed(in.bytes(type == kSixBits ? count / 4 * 3 + 1 : count / 2));
  registers.resize(count);
  if (type == kSixBits) return read_six_bit_registers(packed, registers);

  const uint8_t least = preamble.count_or_least;
  const uint8_t largest =
      unpack(packed.bytes(count / 2).data(), count / 2, least, registers.data());
  require(std::max(largest, least) <= kLargestRegister, kTooLarge);
  std::vector<uint32_t> exceptions;
  read_coupons(preamble, in, exception_count, exceptions);
  for (const uint32_t exception : exceptions)
    registers[exception & (count - 1)] = coupon_value(exception);
}

}  // namespace

void write_sparse_image(int precision, std::span<const uint32_t> coupons, ByteWriter& out) {
  if (coupons.size() <= kLongestList) {
    write_preamble(kList, precision, 3, coupons.empty() ? kEmpty : 0, coupons.size(), out);
  } else {
    write_preamble(kSet, precision, log_table_size(coupons.size(), 5), 0, 0, out);
    out.put(static_cast<uint32_t>(coupons.size()));
  }
  out.put_all(coupons);
}

void write_dense_image(int precision, std::span<const uint8_t> registers, ByteWriter& out) {
  const RegisterCensus census = take_census(registers);
  uint8_t least = 0;
  while (census[least] == 0) ++least;

  std::array<double, 2> harmonic_sums{};
  std::vector<uint32_t> exceptions;
  double inverse = 1;
  for (uint8_t value = 0; value <= kLargestRegister; ++value, inverse /= 2) {
    harmonic_sums[value / 32U] += census[value] * inverse;
    if (value < least + kException) continue;
    const uint8_t* at = registers.data();
    for (uint32_t left = census[value]; left > 0; --left, ++at) {
      const auto offset = static_cast<size_t>(at - registers.data());
      at = static_cast<const uint8_t*>(std::memchr(at, value, registers.size() - offset));
      exceptions.push_back(make_coupon(value, static_cast<uint32_t>(at - registers.data())));
    }
  }

  const uint8_t log_table = exceptions.empty() ? 0 : log_table_size(exceptions.size(), 2);
  write_preamble(kDense, precision, log_table, kOutOfOrder, least, out);
  out.put(0.0);
  out.put(harmonic_sums);
  out.put(census[least]);
  out.put(static_cast<uint32_t>(exceptions.size()));
  pack(registers.data(), registers.size() / 2, least, out.extend(registers.size() / 2));
  out.put_all<uint32_t>(exceptions);
}

unsigned read_hll_image(ByteReader& in, std::vector<uint32_t>& coupons,
                        std::vector<uint8_t>& registers) {
  const auto preamble = in.get<Preamble>();
  const unsigned mode = preamble.mode_and_type & 3U;
  require(preamble.family == kFamily && preamble.serial_version == kSerialVersion &&
              mode <= kDense && preamble.words == kPreambleWords[mode] &&
              preamble.mode_and_type >> 2U <= kEightBits && preamble.precision >= 4 &&
              preamble.precision <= 21,
          "not a HyperLogLog image");
  if (mode == kDense) {
    read_registers(preamble, in, registers);
  } else {
    read_coupons(preamble, in, mode == kList ? preamble.count_or_least : in.get<uint32_t>(),
                 coupons);
  }
  return preamble.precision;
}

void write_six_bit_registers(std::span<const uint8_t> registers, ByteWriter& out) {
  for (size_t at = 0; at < registers.size(); at += 4) {
    uint32_t four = 0;
    for (unsigned i = 0; i < 4; ++i) four |= uint32_t{registers[at + i]} << 6 * i;
    std::memcpy(out.extend(3), &four, 3);
  }
}

void read_six_bit_registers(ByteReader& in, std::span<uint8_t> registers) {
  for (size_t at = 0; at < registers.size(); at += 4) {
    const uint64_t four = load_short(in.bytes(3).data(), 3);
    for (unsigned i = 0; i < 4; ++i) registers[at + i] = static_cast<uint8_t>(four >> 6 * i & 63U);
  }
}

}  // namespace sketchdb
