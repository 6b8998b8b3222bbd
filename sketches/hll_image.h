// Apache DataSketches' HLL image (family 7). It is written compact, with 4-bit registers, and read
// in any form.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "sketches/bytes.h"

namespace sketchdb {

// A coupon is a register's value above 26 bits of hash, whose low bits pick the register.
constexpr unsigned kCouponHashBits = 26;
constexpr uint32_t kCouponHashMask = (1U << kCouponHashBits) - 1;

constexpr uint32_t make_coupon(uint32_t value, uint32_t hash) {
  return value << kCouponHashBits | (hash & kCouponHashMask);
}
constexpr uint8_t coupon_value(uint32_t coupon) {
  return static_cast<uint8_t>(coupon >> kCouponHashBits);
}

// For systems that take the index from a hash's low bits, and the value from the zeros above them.
// Its top bits fill up the coupon, as they have no part in either.
constexpr uint32_t low_bits_coupon(uint64_t hash, unsigned index_bits) {
  const int zeros = std::countr_zero(hash >> index_bits | uint64_t{1} << (64 - index_bits));
  const uint64_t index_mask = (uint64_t{1} << index_bits) - 1;
  return make_coupon(
      static_cast<uint32_t>(zeros) + 1,
      static_cast<uint32_t>((hash & index_mask) |
                            (hash >> (64 - kCouponHashBits + index_bits) << index_bits)));
}

inline void raise_registers(std::span<uint8_t> registers, std::span<const uint32_t> coupons) {
  for (const uint32_t coupon : coupons) {
    uint8_t& value = registers[coupon & (registers.size() - 1)];
    value = std::max(value, coupon_value(coupon));
  }
}

// Four registers to three bytes, low bits first.
void write_six_bit_registers(std::span<const uint8_t> registers, ByteWriter& out);
void read_six_bit_registers(ByteReader& in, std::span<uint8_t> registers);

void write_sparse_image(int precision, std::span<const uint32_t> coupons, ByteWriter& out);
void write_dense_image(int precision, std::span<const uint8_t> registers, ByteWriter& out);

// Fills `coupons` or `registers`, both of which come in empty. Returns the image's precision.
unsigned read_hll_image(ByteReader& in, std::vector<uint32_t>& coupons,
                        std::vector<uint8_t>& registers);

}  // namespace sketchdb
