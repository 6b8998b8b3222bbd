#include "sketches/theta.h"

#include <algorithm>
#include <cmath>

#include "sketches/growth.h"
#include "sketches/hash.h"
#include "sketches/high_bits.h"
#include "sketches/sort_numbers.h"
#include "sketches/theta_bounds.h"

namespace sketchdb {
namespace {

// A query keeps more than k, so that many exact cells still give an exact answer.
constexpr size_t kPoolFactor = 16;

constexpr uint8_t kFamily = 3;
constexpr uint8_t kUpdatableFamily = 2;
constexpr uint8_t kPlainVersion = 3;
constexpr uint8_t kPackedVersion = 4;
constexpr uint8_t kEmpty = 4;
constexpr uint8_t kCompactAndOrdered = 0x1a;
// That of seed 9001. Salted sketches bear it too, as whoever merges them does not know their seed.
constexpr uint16_t kSeedHash = 0x93cc;

struct Preamble {
  uint8_t words;
  uint8_t serial_version;
  uint8_t family;
  uint8_t gap_bits;  // These two are for the packed version.
  uint8_t count_bytes;
  uint8_t flags;
  uint16_t seed_hash;
};

double exact_overlap(const Question& /*question*/, const ExactValues& first,
                     const ExactValues& second) {
  return static_cast<double>(std::ranges::count_if(
      first.keys, [&](const auto& key) { return second.weight_of(key.first) > 0; }));
}

constexpr std::string_view kTwoDays = "(ip, ts < '2026-06-02', ts >= '2026-06-02')";

}  // namespace

constexpr Measure kIntersect{
    "approx_count_intersect",
    kTwoDays,
    Operands::kTwoConditions,
    Yields::kCount,
    exact_overlap,
    [](auto& first, auto& second) { return Theta::compare(first, second, true); },
    "a HyperLogLog cannot give an overlap, since the error of each side can dwarf it"};

constexpr Measure kDifference{
    "approx_count_difference",
    kTwoDays,
    Operands::kTwoConditions,
    Yields::kCount,
    [](auto& question, auto& first, auto& second) {
      return static_cast<double>(first.keys.size()) - exact_overlap(question, first, second);
    },
    [](auto& first, auto& second) { return Theta::compare(first, second, false); },
    "a HyperLogLog cannot give a difference, since the error of each side can dwarf it"};

Theta::Theta(const SketchParams& params)
    : k_(static_cast<size_t>(params.size)),
      pool_k_(params.pooled ? kPoolFactor * k_ : k_),
      seed_(params.hash_seed),
      expected_(params.expected) {}

void Theta::add(const Item& item, double /*weight*/) {
  const uint64_t hash = murmur3(item.identity, seed_).h1 >> 1U;
  if (hash - 1 >= theta_ - 1) return;  // DataSketches keeps no zero.
  if (hashes_.size() == hashes_.capacity()) [[unlikely]]
    make_room();
  hashes_.push_back(hash);
}

void Theta::make_room() {
  constexpr size_t kWorthSettling = 1024;
  if (hashes_.size() >= kWorthSettling) settle(pool_k_);
  if (2 * hashes_.size() > hashes_.capacity() || hashes_.empty())
    hashes_.reserve(next_capacity(hashes_.size(), expected_));
}

void Theta::merge(const Sketch& other) {
  const auto& that = static_cast<const Theta&>(other);
  const bool ascending = that.hashes_.size() == that.settled_size_;
  const bool first = hashes_.empty();
  theta_ = std::min(theta_, that.theta_);
  const std::span<const uint64_t> wanted = ascending ? that.below(theta_) : that.hashes_;
  hashes_.insert(hashes_.end(), wanted.begin(), wanted.end());
  if (first && ascending) settled_size_ = hashes_.size();
  if (hashes_.size() >= 2 * pool_k_) settle(pool_k_);
}

void Theta::settle(size_t most) {
  if (hashes_.size() != settled_size_) {
    size_t kept = 0;
    for (const uint64_t hash : hashes_) {
      hashes_[kept] = hash;
      kept += hash < theta_ ? 1 : 0;
    }
    hashes_.resize(kept);
    sort_hashes(hashes_);
    hashes_.erase(std::unique(hashes_.begin(), hashes_.end()), hashes_.end());
  }
  if (hashes_.size() > most) theta_ = std::min(theta_, hashes_[most]);
  hashes_.resize(below(theta_).size());
  settled_size_ = hashes_.size();
}

void Theta::trim() {
  settle(k_);
  if (hashes_.capacity() > 2 * hashes_.size() + 8) hashes_.shrink_to_fit();
}

Theta Theta::settled(const Sketch* more) const {
  Theta copy = *this;
  if (more != nullptr) copy.merge(*more);
  copy.settle(pool_k_);
  return copy;
}

std::span<const uint64_t> Theta::below(uint64_t theta) const {
  return {hashes_.begin(), std::ranges::lower_bound(hashes_, theta)};
}

Interval Theta::size() const {
  return size_from_sample(hashes_.size(), static_cast<double>(theta_) * 0x1p-63);
}

Answer Theta::ask(const Question& /*question*/, const Sketch& maybe, double share) const {
  const Interval sure = settled().size();
  return Answer::of(maybe.empty() ? sure : count_between(sure, settled(&maybe).size(), share),
                    Bound::k95);
}

Interval Theta::size_against(const Theta& other, bool shared) const {
  const uint64_t theta = std::min(theta_, other.theta_);
  const std::span<const uint64_t> ours = below(theta);
  const std::span<const uint64_t> theirs = other.below(theta);
  size_t matches = 0;
  for (size_t i = 0, j = 0; i < ours.size() && j < theirs.size();) {
    const uint64_t least = std::min(ours[i], theirs[j]);
    matches += ours[i] == theirs[j] ? 1 : 0;
    i += ours[i] == least ? 1 : 0;
    j += theirs[j] == least ? 1 : 0;
  }
  const size_t sampled = shared ? matches : ours.size() - matches;
  Interval count = size_from_sample(sampled, static_cast<double>(theta) * 0x1p-63);

  // A side that has dropped nothing shows how many items are left to add.
  const auto limit_to = [&](const Theta& side) {
    if (side.theta_ != kWhole) return;
    const auto most = static_cast<double>(sampled + side.hashes_.size() - side.below(theta).size());
    count = {std::min(count.value, most), std::min(count.lower, most), std::min(count.upper, most)};
  };
  limit_to(*this);
  if (shared) limit_to(other);
  return count;
}

Answer Theta::compare(const Side& first, const Side& second, bool shared) {
  // Each side without its unsure items, and with them if it has any.
  const auto forms = [](const Side& side) {
    const auto& in = static_cast<const Theta&>(side.in);
    std::vector<std::pair<Theta, double>> weighted;
    weighted.emplace_back(in.settled(), side.maybe.empty() ? 1 : 1 - side.share);
    if (!side.maybe.empty()) weighted.emplace_back(in.settled(&side.maybe), side.share);
    return weighted;
  };
  Interval count{0, std::numeric_limits<double>::infinity(), 0};
  const auto seconds = forms(second);
  for (const auto& [ours, our_weight] : forms(first)) {
    for (const auto& [theirs, their_weight] : seconds) {
      const Interval one = ours.size_against(theirs, shared);
      count = {count.value + our_weight * their_weight * one.value,
               std::min(count.lower, one.lower), std::max(count.upper, one.upper)};
    }
  }
  count.value = std::clamp(std::round(count.value), count.lower, count.upper);
  return Answer::of(count, Bound::k95);
}

void Theta::write(ByteWriter& out) const {
  const uint8_t words = theta_ != kWhole ? 3 : hashes_.size() > 1 ? 2 : 1;
  const auto flags = static_cast<uint8_t>(kCompactAndOrdered | (empty() ? kEmpty : 0));
  out.put(Preamble{words, kPlainVersion, kFamily, 0, 0, flags, kSeedHash});
  if (words >= 2) out.put(uint64_t{hashes_.size()});
  if (words == 3) out.put(theta_);
  out.put_all<uint64_t>(hashes_);
}

void Theta::read(ByteReader& in) {
  const auto preamble = in.get<Preamble>();
  require(preamble.family != kUpdatableFamily,
          "it is an updatable Theta sketch; write the result of compact()");
  const bool packed = preamble.serial_version == kPackedVersion;
  const uint8_t most_words = packed ? 2 : 3;
  require(preamble.family == kFamily && (packed || preamble.serial_version == kPlainVersion) &&
              preamble.words >= 1 && preamble.words <= most_words,
          "not a compact Theta image");
  if ((preamble.flags & kEmpty) != 0) {
    in.bytes(8 * (preamble.words - 1U));
    return;
  }
  require(preamble.seed_hash == kSeedHash,
          "the Theta sketch was hashed with another seed than 9001");
  uint32_t count = packed || preamble.words == 1 ? 1 : static_cast<uint32_t>(in.get<uint64_t>());
  if (preamble.words == most_words) theta_ = in.get<uint64_t>();
  require(theta_ > 0 && theta_ <= kWhole, "theta is impossible");
  if (packed) {
    require(preamble.count_bytes <= 4, "the Theta sketch's count is impossible");
    count = static_cast<uint32_t>(
        load_short(in.bytes(preamble.count_bytes).data(), preamble.count_bytes));
    read_packed(in, preamble.gap_bits, count);
  } else {
    in.get_all(count, hashes_);
  }
  require(std::ranges::all_of(hashes_, [&](uint64_t hash) { return hash > 0 && hash < theta_; }),
          "a hash lies past theta");
  if (std::ranges::adjacent_find(hashes_, std::greater_equal()) == hashes_.end())
    settled_size_ = hashes_.size();
}

// The gaps between hashes, each of `width` bits.
void Theta::read_packed(ByteReader& in, unsigned width, size_t count) {
  // Random hashes are never so close that their gaps fit in a byte.
  require(width >= 8 && width < 64, "the width of the Theta sketch's gaps is impossible");
  HighBitReader gaps(in.bytes((count * width + 7) / 8));
  hashes_.resize(count);
  for (uint64_t sum = 0; uint64_t& hash : hashes_) hash = sum += gaps.get(width);
}

template void fold<Theta>(const Feed&);

}  // namespace sketchdb
