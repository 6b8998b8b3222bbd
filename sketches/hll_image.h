// Apache DataSketches' compact HLL image (family 7), with 4-bit registers.
#pragma once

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

void write_sparse_image(int precision, std::span<const uint32_t> coupons, ByteWriter& out);
void write_dense_image(int precision, std::span<const uint8_t> registers, ByteWriter& out);

// Fills `coupons` or `registers`, both of which come in empty.
void read_hll_image(int precision, ByteReader& in, std::vector<uint32_t>& coupons,
                    std::vector<uint8_t>& registers);

}  // namespace sketchdb
