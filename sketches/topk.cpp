#include "sketches/topk.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <tuple>

namespace sketchdb {
namespace {

// Most cells never reach this many keys, and so are purged once, when they are stored.
constexpr size_t kFewestBeforePurge = 512;
// Sums of fractions are rounded, by less than this share of the total in any real run.
constexpr double kRoundingShare = 1e-9;

constexpr uint8_t kFamily = 10;
constexpr uint8_t kEmpty = 5;
constexpr const char* kImpossibleWeight = "a top-k weight is impossible";

struct Preamble {
  uint8_t words;
  uint8_t serial_version;
  uint8_t family;
  uint8_t log_largest_table;
  uint8_t log_table;
  uint8_t flags;
  uint16_t pad;
};

// The image's counters are integers. Rounding up keeps its upper bounds true.
uint64_t counter(double weight) {
  const auto below = static_cast<int64_t>(std::min(weight, 0x1p62));
  return static_cast<uint64_t>(below) + (static_cast<double>(below) < weight ? 1 : 0);
}

// The (k + 1)-th largest excess. Usually that is the least, as most keys were seen once.
double largest_dropped(std::span<const KeyCounts::Entry> entries, size_t k) {
  const double least = std::ranges::min(entries, {}, &KeyCounts::Entry::excess).excess;
  std::vector<double> larger(entries.size());
  size_t count = 0;
  for (const KeyCounts::Entry& entry : entries) {
    larger[count] = entry.excess;
    count += entry.excess > least ? 1 : 0;
  }
  if (count <= k) return least;
  std::nth_element(larger.data(), larger.data() + k, larger.data() + count, std::greater<>());
  return larger[k];
}

double read_weight(ByteReader& in) {
  const auto weight = in.get<double>();
  require(weight >= 0, kImpossibleWeight);
  return weight;
}

}  // namespace

void TopK::add(const Item& item, double weight) {
  used_ = true;
  if (weight != 1) {
    fractional_ = fractional_ || weight != std::floor(weight);
    debt_ -= std::min(weight, 0.0);
    if (weight <= 0) return;
  }
  total_ += weight;
  if (counts_.full()) [[unlikely]]
    make_room();
  counts_.add(item.text, KeyStart::of_padded(item.text), weight, weight);
}

void TopK::make_room() {
  counts_.combine();
  if (counts_.size() > std::max(2 * k_, kFewestBeforePurge)) purge();
  counts_.make_room(1);
}

void TopK::merge(const Sketch& other) {
  const auto& that = static_cast<const TopK&>(other);
  used_ = used_ || that.used_;
  fractional_ = fractional_ || that.fractional_;
  total_ += that.total_;
  debt_ += that.debt_;
  floor_ += that.floor_;
  counts_.add_all(that.counts_);
}

void TopK::trim() {
  counts_.combine();
  if (counts_.size() > k_) purge();
  counts_.shrink_to_fit();
}

void TopK::purge() {
  const double rise = largest_dropped(counts_.entries(), k_);
  floor_ += rise;
  counts_.reduce_excess(rise);
}

Answer TopK::ask(const Question& question, const Sketch& maybe, double share) const {
  const auto& unsure = static_cast<const TopK&>(maybe);
  TopK all({static_cast<int>(k_)});
  all.merge(*this);
  all.counts_.combine();
  std::vector<Entry> sure(all.counts_.entries().begin(), all.counts_.entries().end());
  all.merge(unsure);
  all.counts_.combine();
  sure.resize(all.counts_.size());  // Keys keep their places.
  if (!std::isfinite(all.total_ + all.debt_)) {
    return Answer::null("the weights add up to more than a double can hold");
  }
  const double rounding = all.whole() ? 0 : (all.total_ + all.debt_) * kRoundingShare;

  std::vector<std::pair<std::string_view, Interval>> keys;
  keys.reserve(all.counts_.size());
  for (size_t place = 0; place < all.counts_.size(); ++place) {
    const double sure_upper = floor_ + sure[place].excess;
    const double upper = all.floor_ + all.counts_.entries()[place].excess;
    const double expected = share * (upper - sure_upper);
    const double lower = sure[place].seen - all.debt_ - rounding;
    keys.push_back({all.counts_.key(all.counts_.entries()[place]),
                    {sure_upper + (all.whole() ? std::round(expected) : expected),
                     all.debt_ > 0 ? lower : std::max(lower, 0.0), upper + rounding}});
  }
  const auto unlisted = keys.begin() + static_cast<ptrdiff_t>(std::min(question.keys, keys.size()));
  std::partial_sort(keys.begin(), unlisted, keys.end(), [](const auto& a, const auto& b) {
    return std::tie(b.second.value, b.second.lower, b.second.upper, a.first) <
           std::tie(a.second.value, a.second.lower, a.second.upper, b.first);
  });

  Ranking ranking{{}, all.floor_ + rounding};
  for (auto it = keys.begin(); it != unlisted; ++it) {
    ranking.keys.push_back({std::string(it->first), it->second});
  }
  for (auto it = unlisted; it != keys.end(); ++it) {
    ranking.unlisted_upper = std::max(ranking.unlisted_upper, it->second.upper);
  }
  return {{}, Bound::kCertain, std::move(ranking), {}};
}

void TopK::write_image(ByteWriter& out) const {
  // DataSketches keeps its table at most three quarters full.
  const auto log_table = static_cast<uint8_t>(std::max<size_t>(3, std::bit_width(k_ * 4 / 3)));
  out.put(Preamble{static_cast<uint8_t>(used_ ? 4 : 1), 1, kFamily, log_table, log_table,
                   used_ ? uint8_t{0} : kEmpty, 0});
  if (!used_) return;
  out.put(uint64_t{counts_.size()});
  out.put(counter(total_));
  out.put(counter(floor_));
  size_t size = 0;
  for (const Entry& listed : counts_.entries())
    size += sizeof(uint64_t) + sizeof listed.size + listed.size;
  char* at = out.extend(size + kKeyPadding);
  for (const Entry& listed : counts_.entries()) at = store(at, counter(listed.excess));
  for (const Entry& listed : counts_.entries()) {
    at = store(at, listed.size);
    store(at, listed.start);  // A fixed size needs no branch on the length.
    if (listed.size > kKeyPadding) counts_.key(listed).copy(at, listed.size);
    at += listed.size;
  }
  out.retract(kKeyPadding);
}

void TopK::export_to(ByteWriter& out) const {
  require(whole() && debt_ == 0,
          "DataSketches counts only whole, positive weights, and this sketch has others");
  write_image(out);
}

void TopK::write(ByteWriter& out) const {
  write_image(out);
  if (!used_) return;
  // The image has one error for all keys; ours follow, each no larger.
  out.put(whole());
  if (whole()) {
    out.varint(counter(debt_));
    for (const Entry& listed : counts_.entries()) out.varint(counter(listed.seen - listed.excess));
    return;
  }
  out.put(std::array{total_, debt_, floor_});
  for (const Entry& listed : counts_.entries()) out.put(std::array{listed.seen, listed.excess});
}

void TopK::import_from(ByteReader& in) {
  const auto preamble = in.get<Preamble>();
  require(preamble.family == kFamily && preamble.serial_version == 1, "not a frequent-items image");
  used_ = (preamble.flags & kEmpty) == 0;
  if (!used_) return;
  const auto count = static_cast<uint32_t>(in.get<uint64_t>());
  total_ = static_cast<double>(in.get<uint64_t>());
  floor_ = static_cast<double>(in.get<uint64_t>());
  ByteReader counters(in.bytes(count * sizeof(uint64_t)));

  counts_.make_room(count);
  for (uint32_t i = 0; i < count; ++i) {
    const std::string_view key = in.bytes(in.get<uint32_t>());
    const auto excess = static_cast<double>(counters.get<uint64_t>());
    require(excess > 0, kImpossibleWeight);
    require(key.size() <= kLongestKey, "a key is longer than 4,096 bytes");
    if (!key.empty()) counts_.add(key, KeyStart::of(key), excess, excess);
  }
}

void TopK::read(ByteReader& in) {
  import_from(in);
  if (!used_) return;

  fractional_ = in.get<uint8_t>() == 0;
  if (!fractional_) {
    debt_ = static_cast<double>(in.varint());
    for (Entry& listed : counts_.entries())
      listed.seen = listed.excess + static_cast<double>(in.varint());
    return;
  }
  for (double* sum : {&total_, &debt_, &floor_}) *sum = read_weight(in);
  for (Entry& listed : counts_.entries()) {
    listed.seen = read_weight(in);
    listed.excess = read_weight(in);
    require(listed.excess > 0, kImpossibleWeight);
  }
}

size_t TopK::memory() const { return sizeof *this + counts_.memory(); }

template void fold<TopK>(const Feed&);

}  // namespace sketchdb
