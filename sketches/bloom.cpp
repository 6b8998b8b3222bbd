#include "sketches/bloom.h"

#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <xxhash.h>

#include <cmath>
#include <numbers>

#include "sketches/vectorised.h"

namespace sketchdb {
namespace {

constexpr uint16_t kProbes = 7;
constexpr double kLogOf100 = 2 * std::numbers::ln10;
constexpr double kBitsPerKey = kLogOf100 / (std::numbers::ln2 * std::numbers::ln2);
// The list gives way to the bits once it would take a quarter of their space.
constexpr uint64_t kBitsPerListedKey = 512;

constexpr uint8_t kFamily = 21;
constexpr uint8_t kEmpty = 4;
enum Form : uint8_t { kListed, kImage };

struct Preamble {
  uint8_t words;
  uint8_t serial_version;
  uint8_t family;
  uint8_t flags;
  uint16_t probes;
  uint16_t pad;
  uint64_t seed;
  uint32_t word_count;
  uint32_t more_pad;
};

SKETCHDB_VECTORISED void unite(uint64_t* into, const uint64_t* from, size_t count) {
  for (size_t i = 0; i < count; ++i) into[i] |= from[i];
}

SKETCHDB_VECTORISED uint64_t count_set_bits(const uint64_t* words, size_t count) {
  uint64_t total = 0;
  for (size_t i = 0; i < count; ++i) total += static_cast<uint64_t>(std::popcount(words[i]));
  return total;
}

}  // namespace

constexpr Measure kMightContain{"might_contain", "(ip, '192.0.2.7')", Operands::kKey,
                                Yields::kYesOrNo, [](auto& question, auto& values, auto&) {
                                  return values.weight_of(question.key) > 0 ? 1.0 : 0.0;
                                }};

Bloom::Bloom(const SketchParams& params)
    : bit_count_(64 * static_cast<uint64_t>(std::ceil(params.size * kBitsPerKey / 64))),
      inverse_(UINT64_MAX / bit_count_),
      few_(bit_count_ / kBitsPerListedKey, params.expected) {}

inline Bloom::Entry Bloom::Entry::of(std::string_view key) {
  const uint64_t hash = XXH64(key.data(), key.size(), kDataSketchesSeed);
  return {hash, XXH64(key.data(), key.size(), hash)};
}

inline uint64_t Bloom::bit(const Entry& entry, uint64_t probe) const {
  const uint64_t hash = (entry.hash + probe * entry.step) >> 1U;
  // The quotient is right or one too small.
  const uint64_t rest =
      hash - static_cast<uint64_t>(__uint128_t{hash} * inverse_ >> 64U) * bit_count_;
  return std::min(rest, rest - bit_count_);
}

void Bloom::add(const Item& item, double /*weight*/) { add(Entry::of(item.identity)); }

inline void Bloom::add(const Entry& entry) {
  if (words_.empty()) {
    if (few_.add(entry)) return;
    make_dense();
  }
  set_bits(entry);
}

inline void Bloom::set_bits(const Entry& entry) {
  std::array<uint64_t, kProbes> bits;
  for (uint64_t i = 0; i < kProbes; ++i) bits[i] = bit(entry, i + 1);
  for (const uint64_t one : bits) words_[one / 64] |= uint64_t{1} << one % 64;
}

void Bloom::make_dense() {
  words_.resize(bit_count_ / 64);
  for (const Entry& entry : few_.release()) set_bits(entry);
}

void Bloom::merge(const Sketch& other) {
  const auto& that = static_cast<const Bloom&>(other);
  for (const Entry& entry : that.few_.entries()) add(entry);
  if (that.words_.empty()) return;
  if (words_.empty()) {
    words_ = that.words_;
    return make_dense();
  }
  unite(words_.data(), that.words_.data(), words_.size());
}

void Bloom::trim() {
  if (!few_.trim()) make_dense();
}

bool Bloom::contains(const Entry& entry) const {
  if (words_.empty()) return std::ranges::count(few_.entries(), entry.hash, &Entry::hash) > 0;
  for (uint64_t probe = 1; probe <= kProbes; ++probe) {
    const uint64_t one = bit(entry, probe);
    if ((words_[one / 64] >> one % 64 & 1U) == 0) return false;
  }
  return true;
}

double Bloom::false_positive_rate() const {
  if (words_.empty()) return 0;  // Short of two keys with the same 64-bit hash.
  const auto set = static_cast<double>(count_set_bits(words_.data(), words_.size()));
  return std::pow(set / static_cast<double>(bit_count_), kProbes);
}

Answer Bloom::ask(const Question& question, const Sketch& maybe, double /*share*/) const {
  const Entry key = Entry::of(question.key);
  const bool found = contains(key);
  const double yes = found || static_cast<const Bloom&>(maybe).contains(key) ? 1 : 0;
  Answer answer = Answer::of({yes, 0, yes}, Bound::kOneSided);
  // A key among the unsure items may well have come, but outside the question.
  if (found || yes == 0) answer.false_positive_rate = false_positive_rate();
  return answer;
}

void Bloom::write(ByteWriter& out) const {
  out.put(words_.empty() ? kListed : kImage);
  if (!words_.empty()) return export_to(out);
  out.varint(few_.entries().size());
  out.put_all(few_.entries());
}

void Bloom::read(ByteReader& in) {
  const auto form = in.get<uint8_t>();
  require(form <= kImage, "not a Bloom filter");
  if (form == kImage) return import_from(in);
  const uint64_t keys = in.varint();
  require(keys <= few_.most(), "a Bloom filter lists too many keys");
  for (uint64_t i = 0; i < keys; ++i) add(in.get<Entry>());
}

void Bloom::export_to(ByteWriter& out) const {
  if (!few_.entries().empty()) {
    Bloom dense = *this;
    dense.make_dense();
    return dense.export_to(out);
  }
  out.put(Preamble{static_cast<uint8_t>(empty() ? 3 : 4), 1, kFamily, empty() ? kEmpty : uint8_t{0},
                   kProbes, 0, kDataSketchesSeed, static_cast<uint32_t>(bit_count_ / 64), 0});
  if (empty()) return;
  out.put(count_set_bits(words_.data(), words_.size()));
  out.put_all<uint64_t>(words_);
}

void Bloom::import_from(ByteReader& in) {
  const auto preamble = in.get<Preamble>();
  require(preamble.family == kFamily && preamble.serial_version == 1, "not a Bloom filter image");
  if (preamble.seed != kDataSketchesSeed || preamble.probes != kProbes ||
      preamble.word_count != bit_count_ / 64) {
    throw Error(fmt::format(
        "the filter has seed {}, {} hashes and {} bits, and the column has {}, {} and {}; build it "
        "with createByAccuracy(KEYS, 0.01, 9001), where KEYS is the column's size",
        preamble.seed, preamble.probes, uint64_t{preamble.word_count} * 64, kDataSketchesSeed,
        kProbes, bit_count_));
  }
  if ((preamble.flags & kEmpty) != 0) return;
  in.get<uint64_t>();  // The number of set bits, which may be stale.
  in.get_all(preamble.word_count, words_);
}

size_t Bloom::memory() const {
  return sizeof *this + few_.memory() + words_.capacity() * sizeof(uint64_t);
}

// Hashing mispredicts on the keys' lengths. Doing it apart lets the cache misses of the bits
// overlap.
template <>
[[gnu::flatten]] void fold<Bloom>(const Feed& feed) {
  std::array<Bloom::Entry, 64> entries;
  for (size_t first = 0; first < feed.targets.size(); first += entries.size()) {
    const size_t count = std::min(entries.size(), feed.targets.size() - first);
    const Item* const items = feed.items + first;
    for (size_t i = 0; i < count; ++i) entries[i] = Bloom::Entry::of(items[i].identity);
    for (size_t i = 0; i < count; ++i) {
      if (!items[i].text.empty()) static_cast<Bloom*>(feed.targets[first + i])->add(entries[i]);
    }
  }
}

}  // namespace sketchdb
