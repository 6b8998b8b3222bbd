#include "sketches/hll.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sketches/count_bytes.h"
#include "sketches/growth.h"
#include "sketches/hll_estimate.h"
#include "sketches/vectorised.h"

namespace sketchdb {
namespace {

SKETCHDB_VECTORISED void keep_maxima(uint8_t* into, const uint8_t* from, size_t count) {
  for (size_t i = 0; i < count; ++i) into[i] = std::max(into[i], from[i]);
}

// A coupon's low bits are a hash already, so a sparse table finds repeats faster than a sort.
void drop_repeats(std::vector<uint32_t>& coupons) {
  if (coupons.size() < 2) return;
  std::vector<uint32_t> seen(std::bit_ceil(coupons.size() * 4));
  const size_t mask = seen.size() - 1;
  std::erase_if(coupons, [&](uint32_t coupon) {
    size_t slot = coupon & mask;
    while (seen[slot] != 0 && seen[slot] != coupon) slot = (slot + 1) & mask;
    return std::exchange(seen[slot], coupon) != 0;
  });
}

}  // namespace

void Hll::add(const Item& item, double /*weight*/) {
  const Hash128 hash = murmur3(item.identity, seed_);
  const auto value = static_cast<uint32_t>(std::countl_zero(hash.h2 | 2U)) + 1;
  add_coupon(make_coupon(value, static_cast<uint32_t>(hash.h1)));
}

void Hll::make_room() {
  if (coupons_.size() >= 2 * most_coupons()) return trim();
  coupons_.reserve(std::min(next_capacity(coupons_.size(), expected_), 2 * most_coupons()));
}

void Hll::make_dense() {
  registers_.resize(register_count());
  raise_registers(registers_, std::exchange(coupons_, {}));
}

void Hll::merge(const Sketch& other) {
  const auto& that = static_cast<const Hll&>(other);
  if (registers_.empty()) {
    for (const uint32_t coupon : that.coupons_) add_coupon(coupon);
  } else {
    raise_registers(registers_, that.coupons_);
  }
  if (that.registers_.empty()) return;
  make_dense();
  keep_maxima(registers_.data(), that.registers_.data(), registers_.size());
}

void Hll::trim() {
  if (coupons_.size() == trimmed_size_) return;
  if (coupons_.size() > most_coupons()) {
    // Different registers mean different coupons, which usually settles it.
    registers_.resize(register_count());
    raise_registers(registers_, coupons_);
    const size_t untouched =
        count_bytes({reinterpret_cast<const char*>(registers_.data()), registers_.size()}, 0);
    if (register_count() - untouched > most_coupons()) {
      coupons_ = std::vector<uint32_t>();
      return;
    }
    registers_ = std::vector<uint8_t>();
  }
  drop_repeats(coupons_);
  trimmed_size_ = coupons_.size();
  if (coupons_.size() > most_coupons()) make_dense();
}

void Hll::write(ByteWriter& out) const {
  if (registers_.empty()) return write_sparse_image(precision_, coupons_, out);
  write_dense_image(precision_, registers_, out);
}

void Hll::read(ByteReader& in) {
  require(read_hll_image(in, coupons_, registers_) == precision(),
          "the HyperLogLog has another precision");
  require(coupons_.size() <= most_coupons(), "the HyperLogLog has too many coupons");
}

void Hll::import_from(ByteReader& in) {
  std::vector<uint8_t> values;
  const unsigned theirs = read_hll_image(in, coupons_, values);
  if (values.empty()) return;  // Coupons fit any precision.
  require_precision(theirs);
  add_registers(values);
}

void Hll::require_precision(unsigned theirs) const {
  if (theirs >= precision()) return;
  throw Error(
      fmt::format("it has 2^{0} registers, too few to merge with the column's 2^{1}; declare the "
                  "column with the size {0}",
                  theirs, precision()));
}

void Hll::add_registers(std::span<const uint8_t> values) {
  if (std::ranges::max(values) == 0) return;
  make_dense();
  for (size_t at = 0; at < values.size(); at += register_count())
    keep_maxima(registers_.data(), &values[at], register_count());
}

std::vector<uint8_t> Hll::registers() const {
  std::vector<uint8_t> values = registers_;
  values.resize(register_count());
  raise_registers(values, coupons_);
  return values;
}

Interval Hll::estimate() const {
  return registers_.empty() ? estimate_from_coupons(coupons_.size())
                            : estimate_from_registers(registers_);
}

Answer Hll::ask(const Question& /*question*/, const Sketch& maybe, double share) const {
  Hll pool = *this;
  pool.trim();
  Interval count = pool.estimate();
  if (!maybe.empty()) {
    pool.merge(maybe);
    pool.trim();
    count = count_between(count, pool.estimate(), share);
  }
  return Answer::of(count, Bound::k95);
}

size_t Hll::memory() const {
  return sizeof *this + coupons_.capacity() * sizeof(uint32_t) + registers_.capacity();
}

template void fold<Hll>(const Feed&);

}  // namespace sketchdb
