#include "sketches/topk.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "sketches/hash.h"

namespace sketchdb {
namespace {

// Most cells never reach this many keys, and so are purged once, when they are stored.
constexpr size_t kFewestBeforePurge = 512;
// Sums of fractions are rounded, by less than this share of the total in any real run.
constexpr double kRoundingShare = 1e-9;

constexpr uint8_t kFamily = 10;
constexpr uint8_t kEmpty = 5;

struct Preamble {
  uint8_t words;
  uint8_t serial_version;
  uint8_t family;
  uint8_t log_largest_table;
  uint8_t log_table;
  uint8_t flags;
  uint16_t pad;
};

uint32_t hash_of(std::string_view key) { return static_cast<uint32_t>(xxh3(key)); }

// The image's counters are integers. Rounding up keeps its upper bounds true.
uint64_t counter(double weight) {
  return static_cast<uint64_t>(std::ceil(std::min(weight, 0x1p62)));
}

double read_weight(ByteReader& in) {
  const auto weight = in.get<double>();
  require(weight >= 0, "a top-k weight is impossible");
  return weight;
}

}  // namespace

TopK::Entry& TopK::append(std::string_view key, uint32_t hash) {
  entries_.push_back({keys_.size(), static_cast<uint32_t>(key.size()), hash, 0, 0});
  keys_.append(key);
  return entries_.back();
}

void TopK::rebuild_index() {
  index_.assign(std::bit_ceil(entries_.size() * 8 + 16), 0);
  const size_t mask = index_.size() - 1;
  for (size_t place = 0; place < entries_.size(); ++place) {
    size_t slot = entries_[place].hash & mask;
    while (index_[slot] != 0) slot = (slot + 1) & mask;
    index_[slot] = static_cast<uint32_t>(place + 1);
  }
}

inline TopK::Entry& TopK::entry(std::string_view key, uint32_t hash) {
  if (entries_.size() * 2 >= index_.size()) rebuild_index();
  const size_t mask = index_.size() - 1;
  size_t slot = hash & mask;
  for (; index_[slot] != 0; slot = (slot + 1) & mask) {
    Entry& found = entries_[index_[slot] - 1];
    if (found.hash == hash && this->key(found) == key) return found;
  }
  index_[slot] = static_cast<uint32_t>(entries_.size() + 1);
  return append(key, hash);
}

void TopK::add(const Item& item, double weight) {
  used_ = true;
  if (weight != 1) {
    fractional_ = fractional_ || weight != std::floor(weight);
    debt_ -= std::min(weight, 0.0);
    if (weight <= 0) return;
  }
  total_ += weight;
  Entry& counted = entry(item.text, hash_of(item.text));
  counted.seen += weight;
  counted.excess += weight;
  if (entries_.size() > std::max(2 * k_, kFewestBeforePurge)) trim();
}

void TopK::merge(const Sketch& other) {
  const auto& that = static_cast<const TopK&>(other);
  used_ = used_ || that.used_;
  fractional_ = fractional_ || that.fractional_;
  total_ += that.total_;
  debt_ += that.debt_;
  floor_ += that.floor_;
  for (const Entry& theirs : that.entries_) {
    Entry& ours = entry(that.key(theirs), theirs.hash);
    ours.seen += theirs.seen;
    ours.excess += theirs.excess;
  }
}

void TopK::trim() {
  if (entries_.size() <= k_) return;
  std::vector<double> excesses(entries_.size());
  std::ranges::transform(entries_, excesses.begin(), &Entry::excess);
  const auto first_dropped = excesses.begin() + static_cast<ptrdiff_t>(k_);
  std::nth_element(excesses.begin(), first_dropped, excesses.end(), std::greater<>());
  const double rise = *first_dropped;

  floor_ += rise;
  std::erase_if(entries_, [&](const Entry& listed) { return listed.excess <= rise; });
  size_t kept_bytes = 0;
  for (Entry& kept : entries_) {
    std::memmove(keys_.data() + kept_bytes, keys_.data() + kept.key_start, kept.key_size);
    kept.key_start = kept_bytes;
    kept_bytes += kept.key_size;
    kept.excess -= rise;
  }
  keys_.resize(kept_bytes);
  index_.clear();
}

Answer TopK::ask(const Question& question, const Sketch& maybe, double share) const {
  const auto& unsure = static_cast<const TopK&>(maybe);
  TopK all = *this;
  all.merge(unsure);
  if (!std::isfinite(all.total_ + all.debt_)) {
    return Answer::null("the weights add up to more than a double can hold");
  }
  const double rounding = all.whole() ? 0 : (all.total_ + all.debt_) * kRoundingShare;

  // A merge keeps this sketch's entries first and in place.
  std::vector<std::pair<std::string_view, Interval>> keys;
  keys.reserve(all.entries_.size());
  for (size_t place = 0; place < all.entries_.size(); ++place) {
    const Entry sure = place < entries_.size() ? entries_[place] : Entry{};
    const double sure_upper = floor_ + sure.excess;
    const double upper = all.floor_ + all.entries_[place].excess;
    const double expected = share * (upper - sure_upper);
    const double lower = sure.seen - all.debt_ - rounding;
    keys.push_back({all.key(all.entries_[place]),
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

void TopK::write(ByteWriter& out) const {
  // DataSketches keeps its table at most three quarters full.
  const auto log_table = static_cast<uint8_t>(std::max<size_t>(3, std::bit_width(k_ * 4 / 3)));
  out.put(Preamble{static_cast<uint8_t>(used_ ? 4 : 1), 1, kFamily, log_table, log_table,
                   used_ ? uint8_t{0} : kEmpty, 0});
  if (!used_) return;
  out.put(uint64_t{entries_.size()});
  out.put(counter(total_));
  out.put(counter(floor_));
  uint8_t* at = out.extend(entries_.size() * (sizeof(uint64_t) + sizeof(uint32_t)) + keys_.size());
  for (const Entry& listed : entries_) at = store(at, counter(listed.excess));
  for (const Entry& listed : entries_) {
    at = std::copy_n(keys_.data() + listed.key_start, listed.key_size, store(at, listed.key_size));
  }

  // The image ends here. It has one error for all keys; ours follow, each no larger.
  out.put(whole());
  if (whole()) {
    out.varint(counter(debt_));
    for (const Entry& listed : entries_) out.varint(counter(listed.seen - listed.excess));
    return;
  }
  out.put(std::array{total_, debt_, floor_});
  for (const Entry& listed : entries_) out.put(std::array{listed.seen, listed.excess});
}

void TopK::read(ByteReader& in) {
  const auto preamble = in.get<Preamble>();
  require(preamble.family == kFamily && preamble.serial_version == 1, "not a frequent-items image");
  used_ = (preamble.flags & kEmpty) == 0;
  if (!used_) return;
  const auto count = static_cast<uint32_t>(in.get<uint64_t>());
  total_ = static_cast<double>(in.get<uint64_t>());
  floor_ = static_cast<double>(in.get<uint64_t>());
  ByteReader counters(in.bytes(count * sizeof(uint64_t)));
  entries_.reserve(count);
  keys_.reserve(in.remaining());
  for (uint32_t i = 0; i < count; ++i) {
    const std::string_view key = in.bytes(in.get<uint32_t>());
    append(key, hash_of(key)).excess = static_cast<double>(counters.get<uint64_t>());
  }

  fractional_ = in.get<uint8_t>() == 0;
  if (!fractional_) {
    debt_ = static_cast<double>(in.varint());
    for (Entry& listed : entries_) listed.seen = listed.excess + static_cast<double>(in.varint());
    return;
  }
  for (double* sum : {&total_, &debt_, &floor_}) *sum = read_weight(in);
  for (Entry& listed : entries_) {
    listed.seen = read_weight(in);
    listed.excess = read_weight(in);
  }
}

size_t TopK::memory() const {
  return sizeof *this + entries_.capacity() * sizeof(Entry) + keys_.capacity() +
         index_.capacity() * sizeof(uint32_t);
}

}  // namespace sketchdb
