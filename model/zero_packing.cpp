#include "model/zero_packing.h"

#include "sketches/count_bytes.h"

namespace sketchdb {
namespace {

constexpr size_t kGroup = 64;  // Bytes to a word of the bitmap.

size_t bitmap_size(size_t bytes) { return (bytes + kGroup - 1) / kGroup * sizeof(uint64_t); }

// Bit i says whether byte i is other than zero.
uint64_t nonzero_bits(uint64_t word) {
  constexpr uint64_t kLow = 0x7f7f7f7f7f7f7f7fULL;
  const uint64_t tops = (((word & kLow) + kLow) | word) & ~kLow;
  return tops * 0x0002040810204081ULL >> 56U;
}

}  // namespace

bool is_mostly_zero(std::string_view bytes) { return count_bytes(bytes, 0) * 3 > bytes.size() * 2; }

std::string_view pack_zeros(std::string_view bytes, std::string& scratch) {
  scratch.resize(std::max(scratch.size(), bitmap_size(bytes.size()) + bytes.size()));
  char* bitmap = scratch.data();
  char* end = bitmap + bitmap_size(bytes.size());
  std::array<char, kGroup> last{};
  for (; !bytes.empty(); bytes.remove_prefix(std::min(kGroup, bytes.size()))) {
    const char* group = bytes.data();
    if (bytes.size() < kGroup) {
      bytes.copy(last.data(), kGroup);
      group = last.data();
    }
    uint64_t bits = 0;
    for (size_t at = 0; at < kGroup; at += 8)
      bits |= nonzero_bits(load<uint64_t>(group + at)) << at;
    bitmap = store(bitmap, bits);
    for (; bits != 0; bits &= bits - 1) *end++ = group[std::countr_zero(bits)];
  }
  return {scratch.data(), end};
}

void unpack_zeros(std::string_view packed, std::string& out) {
  ByteReader values(packed);
  ByteReader bitmap(values.bytes(bitmap_size(out.size())));
  out.assign(out.size(), '\0');
  for (size_t start = 0; start < out.size(); start += kGroup) {
    auto bits = bitmap.get<uint64_t>();
    require(start + std::bit_width(bits) <= out.size(), "a packed byte lies past the end");
    char* group = out.data() + start;
    for (const char value : values.bytes(static_cast<size_t>(std::popcount(bits)))) {
      group[std::countr_zero(bits)] = value;
      bits &= bits - 1;
    }
  }
  values.finish();
}

}  // namespace sketchdb
