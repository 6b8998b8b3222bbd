#include "sketches/kll.h"

#include <cmath>
#include <utility>

#include "sketches/growth.h"
#include "sketches/hash.h"
#include "sketches/sort_numbers.h"

namespace sketchdb {
namespace {

constexpr int kRolledUpFactor = 8;
constexpr uint8_t kNarrowestLevel = 8;
constexpr size_t kMostLevels = 61;
constexpr double kAzuma95 = 2.716204;  // sqrt(2 ln 40)

constexpr uint8_t kFamily = 15;
constexpr uint8_t kEmpty = 1;
constexpr uint8_t kSingleItem = 4;

struct Preamble {
  uint8_t words;
  uint8_t serial_version;
  uint8_t family;
  uint8_t flags;
  uint16_t k;
  uint8_t narrowest_level;
  uint8_t pad;
};

// Round(k * (2/3)^depth), in the integer steps that DataSketches takes: its reader repeats them.
uint64_t shrink(uint64_t k, size_t depth) {
  constexpr size_t kDeepestStep = 30;
  const auto step = [](uint64_t width, size_t by) {
    uint64_t power = 1;
    for (size_t i = 0; i < by; ++i) power *= 3;
    return (((2 * width) << by) / power + 1) / 2;
  };
  return depth <= kDeepestStep ? step(k, depth) : step(step(k, depth / 2), depth - depth / 2);
}

// Only its length says what an image holds. Integers read as numbers that no measurement gives.
double read_number(ByteReader& in, bool foreign, bool short_items) {
  if (!foreign) return in.get<double>();
  const auto checked = [](auto number) {
    require(std::isnormal(number) || number == 0,
            "the KLL sketch holds neither doubles nor floats, or holds an infinity");
    return double{number};
  };
  return short_items ? checked(in.get<float>()) : checked(in.get<double>());
}

void refuse_integers(const Extent& extent, bool short_items) {
  const double largest = std::max(std::abs(extent.min), std::abs(extent.max));
  require(largest == 0 || largest > (short_items ? 1e-12 : 1e-100),
          "the KLL sketch seems to hold integers; build it of doubles");
}

void sort_level(std::vector<double>& items) {
  if (!std::ranges::is_sorted(items)) sort_numbers(items);
}

}  // namespace

Kll::Kll(const SketchParams& params)
    : k_(static_cast<uint16_t>(
          std::min(params.size * (params.rolled_up ? kRolledUpFactor : 1), 65535))),
      least_k_(k_),
      coins_(params.coin_seed) {}

size_t Kll::level_capacity(size_t level) const {
  return std::max<size_t>(kNarrowestLevel, shrink(k_, levels_.size() - 1 - level));
}

size_t Kll::capacity() const {
  size_t total = 0;
  for (size_t level = 0; level < levels_.size(); ++level) total += level_capacity(level);
  return total;
}

size_t Kll::retained() const {
  size_t total = 0;
  for (const auto& items : levels_) total += items.size();
  return total;
}

void Kll::add(const Item& item, double /*weight*/) {
  extent_.add(item.number);
  if (levels_[0].size() == levels_[0].capacity()) [[unlikely]]
    levels_[0].reserve(next_capacity(levels_[0].size(), 0));
  levels_[0].push_back(item.number);
  // A few long compactions are faster than many short ones, and add less error.
  if (levels_[0].size() >= size_t{4} * k_) trim();
}

void Kll::merge(const Sketch& other) {
  const auto& that = static_cast<const Kll&>(other);
  extent_.merge(that.extent_);
  variance_ += that.variance_;
  worst_case_ += that.worst_case_;
  coins_ = scramble(coins_) + that.coins_;
  if (that.worst_case_ > 0) least_k_ = std::min(least_k_, that.least_k_);
  if (levels_.size() < that.levels_.size()) levels_.resize(that.levels_.size());
  for (size_t level = 0; level < that.levels_.size(); ++level) {
    levels_[level].insert(levels_[level].end(), that.levels_[level].begin(),
                          that.levels_[level].end());
  }
}

void Kll::compact(size_t level) {
  if (level + 1 == levels_.size()) levels_.emplace_back();
  std::vector<double>& items = levels_[level];
  sort_level(items);
  // The data stirs the coin too, so that sketches that happen to share a seed still differ.
  coins_ = scramble(coins_ + std::bit_cast<uint64_t>(items[items.size() / 2]) + extent_.count);
  const size_t odd_one = items.size() % 2;
  const double* const promoted = items.data() + odd_one + (coins_ >> 63U);
  std::vector<double>& above = levels_[level + 1];
  const size_t old_size = above.size();
  above.resize(old_size + items.size() / 2);
  for (size_t i = 0; i < items.size() / 2; ++i) above[old_size + i] = promoted[2 * i];
  items.resize(odd_one);
  worst_case_ += uint64_t{1} << level;
  variance_ += std::ldexp(1.0, 2 * static_cast<int>(level));
}

void Kll::trim() {
  for (size_t room = 0, counted_levels = 0;;) {
    if (std::exchange(counted_levels, levels_.size()) != levels_.size()) room = capacity();
    if (retained() <= room) break;
    size_t level = 0;
    while (levels_[level].size() < kNarrowestLevel || levels_[level].size() < level_capacity(level))
      ++level;
    compact(level);
  }
  for (size_t level = 1; level < levels_.size(); ++level) sort_level(levels_[level]);
}

Interval Kll::locate(uint64_t rank) const {
  std::vector<std::vector<double>> sorted = levels_;
  for (auto& items : sorted) sort_level(items);
  const auto weight_up_to = [&](double value) {
    uint64_t weight = 0;
    for (size_t level = 0; const auto& items : sorted) {
      const auto count = std::ranges::upper_bound(items, value) - items.begin();
      weight += static_cast<uint64_t>(count) << level++;
    }
    return weight;
  };
  const auto at = [&](uint64_t wanted) {
    double least = extent_.max;
    for (const auto& items : sorted) {
      const auto found = std::ranges::lower_bound(items, wanted, {}, weight_up_to);
      if (found != items.end()) least = std::min(least, *found);
    }
    return least;
  };

  const auto slack = std::min(worst_case_, static_cast<uint64_t>(kAzuma95 * std::sqrt(variance_)));
  return {at(rank), slack < rank ? at(rank - slack) : extent_.min,
          slack <= extent_.count - rank ? at(rank + slack) : extent_.max};
}

void Kll::export_to(ByteWriter& out) const {
  const bool single = extent_.count == 1;
  const uint8_t flags = empty() ? kEmpty : single ? kSingleItem : 0;
  out.put(Preamble{static_cast<uint8_t>(flags == 0 ? 5 : 2), static_cast<uint8_t>(single ? 2 : 1),
                   kFamily, flags, k_, kNarrowestLevel, 0});
  if (single) out.put(extent_.min);
  if (flags != 0) return;

  out.put(extent_.count);
  out.put(least_k_);
  out.put(static_cast<uint16_t>(levels_.size()));
  size_t start = capacity() - retained();
  for (const auto& items : levels_) {
    out.put(static_cast<uint32_t>(start));
    start += items.size();
  }
  out.put(extent_.min);
  out.put(extent_.max);
  for (const auto& items : levels_) out.put_all<double>(items);
}

void Kll::write(ByteWriter& out) const {
  export_to(out);
  if (extent_.count <= 1) return;
  // The image has no field for these.
  out.put(variance_);
  out.varint(worst_case_);
}

void Kll::read(ByteReader& in) {
  read_image(in, false);
  if (extent_.count <= 1) return;
  variance_ = in.get<double>();
  worst_case_ = in.varint();
  require(variance_ >= 0, "the KLL variance is impossible");
  // More would say no more than that any rank is possible.
  worst_case_ = std::min(worst_case_, extent_.count);
  variance_ = std::min(variance_, std::pow(static_cast<double>(extent_.count), 2));
}

void Kll::import_from(ByteReader& in) {
  Kll theirs({std::max<int>(kNarrowestLevel, ByteReader(in).get<Preamble>().k)});
  theirs.read_image(in, true);
  if (theirs.levels_.size() > 1) {
    // Its compactions are not recorded, so it gets the rank error that DataSketches states for it.
    const double slack =
        2.296 / std::pow(theirs.least_k_, 0.9723) * static_cast<double>(theirs.extent_.count);
    theirs.variance_ = std::pow(std::ceil(slack + 1) / kAzuma95, 2);
    theirs.worst_case_ = theirs.extent_.count;
  }
  merge(theirs);
}

void Kll::read_image(ByteReader& in, bool foreign) {
  const auto preamble = in.get<Preamble>();
  const bool single = (preamble.flags & kSingleItem) != 0;
  require(preamble.family == kFamily && preamble.serial_version == (single ? 2 : 1) &&
              preamble.narrowest_level == kNarrowestLevel,
          "not a compact KLL image");
  require(preamble.k == k_, "the KLL sketch has another k");
  if ((preamble.flags & kEmpty) != 0) return;
  if (!single) return read_levels(in, foreign);
  const bool short_item = in.remaining() == sizeof(float);
  add({{}, {}, read_number(in, foreign, short_item)}, 1);
  extent_.verify();
  if (foreign) refuse_integers(extent_, short_item);
}

void Kll::read_levels(ByteReader& in, bool foreign) {
  extent_.count = in.get<uint64_t>();
  least_k_ = in.get<uint16_t>();
  const auto level_count = static_cast<uint8_t>(in.get<uint16_t>());
  require(least_k_ >= kNarrowestLevel && extent_.count <= kLargestCount,
          "the KLL header is impossible");
  require(level_count >= 1 && level_count <= kMostLevels, "the KLL level count is impossible");
  levels_.resize(level_count);
  std::vector<size_t> starts(level_count);
  for (size_t& start : starts) start = in.get<uint32_t>();
  starts.push_back(capacity());
  require(std::is_sorted(starts.begin(), starts.end()), "the KLL levels overlap");
  const size_t numbers = 2 + starts.back() - starts[0];
  const bool short_items = in.remaining() == numbers * sizeof(float);
  require(in.remaining() >= numbers * sizeof(float), "the bytes end too early");
  extent_.min = read_number(in, foreign, short_items);
  extent_.max = read_number(in, foreign, short_items);
  extent_.verify();
  if (foreign) refuse_integers(extent_, short_items);

  __uint128_t weight = 0;
  for (size_t level = 0; level < level_count; ++level) {
    levels_[level].resize(starts[level + 1] - starts[level]);
    for (double& value : levels_[level]) {
      value = read_number(in, foreign, short_items);
      require(value >= extent_.min && value <= extent_.max, "a KLL item lies past the extremes");
    }
    weight += __uint128_t{levels_[level].size()} << level;
  }
  require(weight == extent_.count && weight > 1, "the KLL weights do not add up to its count");
}

size_t Kll::memory() const {
  size_t bytes = sizeof *this;
  for (const auto& items : levels_) bytes += sizeof(std::vector<double>) + items.capacity() * 8;
  return bytes;
}

template void fold<Kll>(const Feed&);

}  // namespace sketchdb
