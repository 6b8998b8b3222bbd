// The extension's storage schema 1: a byte of version and type, one of register width and log2m,
// one that says when to change type, and then numbers with their most significant bit first.

#include "sketches/hll_postgres.h"

#include <algorithm>

#include "sketches/hash.h"
#include "sketches/high_bits.h"

namespace sketchdb {
namespace {

enum Type : uint8_t { kEmpty = 0x11, kExplicit, kSparse, kFull };
// A union needs the same settings on both sides, and these two are the extension's defaults.
constexpr unsigned kWidth = 5;
constexpr uint8_t kAutomaticAndSparse = 0x7f;
constexpr unsigned kMostIndexBits = 17;

}  // namespace

void PostgresHll::add(const Item& item, double /*weight*/) {
  add_hash(murmur3(item.identity, seed_change()).h1);
}

inline void PostgresHll::add_hash(uint64_t hash) {
  // The extension leaves its registers alone where no bit is set above the index.
  if (hash >> precision() != 0) add_coupon(low_bits_coupon(hash, precision()));
}

void PostgresHll::export_to(ByteWriter& out) const {
  const std::vector<uint8_t> values = registers();
  const size_t touched = values.size() - static_cast<size_t>(std::ranges::count(values, 0));
  const bool sparse = touched * (precision() + kWidth) < values.size() * kWidth;
  out.put(touched == 0 ? kEmpty : sparse ? kSparse : kFull);
  out.put(static_cast<uint8_t>((kWidth - 1) << 5U | precision()));
  out.put(kAutomaticAndSparse);
  HighBitWriter bits(out);
  for (size_t index = 0; index < values.size(); ++index) {
    if (sparse && values[index] == 0) continue;
    if (sparse) bits.put(index, precision());
    bits.put(std::min<uint64_t>(values[index], (1U << kWidth) - 1), kWidth);
  }
  bits.finish();
}

void PostgresHll::import_from(ByteReader& in) {
  const auto type = in.get<uint8_t>();
  require(type >= kEmpty && type <= kFull, "not a value of the type hll");
  const unsigned shape = in.get<uint8_t>();
  in.get<uint8_t>();
  const unsigned index_bits = shape & 31U;
  const unsigned width = (shape >> 5U) + 1;
  if (type == kEmpty) return;
  if (type == kExplicit) {
    do {
      add_hash(HighBitReader(in.bytes(8)).get(64));
    } while (in.remaining() > 0);
    return;
  }
  require(index_bits <= kMostIndexBits, "its log2m is over 17");
  require_precision(index_bits);

  const size_t count =
      type == kFull ? size_t{1} << index_bits : in.remaining() * 8 / (index_bits + width);
  require(count > 0, "the bytes end too early");
  HighBitReader bits(in.bytes((count * (width + (type == kFull ? 0 : index_bits)) + 7) / 8));
  std::vector<uint8_t> values(size_t{1} << precision());
  for (size_t i = 0; i < count; ++i) {
    const uint64_t index = type == kFull ? i : bits.get(index_bits);
    const uint64_t value = bits.get(width);
    if (value == 0) continue;
    require(index_bits + value <= 64, "a register is too large");
    require(width >= kWidth || value + 1 < 1U << width,
            "its registers are too narrow for its count; build it with a regwidth of 5");
    // The least hash that gives this register gives the right one at a lower precision too.
    const uint32_t coupon =
        low_bits_coupon(index | uint64_t{1} << (index_bits + value - 1), precision());
    raise_registers(values, {&coupon, 1});
  }
  add_registers(values);
}

template void fold<PostgresHll>(const Feed&);

}  // namespace sketchdb
