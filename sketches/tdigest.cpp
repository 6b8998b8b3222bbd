#include "sketches/tdigest.h"

#include <cmath>

#include "sketches/growth.h"
#include "sketches/sort_numbers.h"

namespace sketchdb {
namespace {

// How many times k values, or centroids, wait for one compression.
constexpr size_t kBacklog = 5;

constexpr uint8_t kFamily = 20;
constexpr uint8_t kEmpty = 1;
constexpr uint8_t kSingleValue = 2;
constexpr uint8_t kBackwards = 4;

struct [[gnu::packed]] Preamble {
  uint8_t words;
  uint8_t serial_version;
  uint8_t family;
  uint16_t k;
  uint8_t flags;
  uint16_t pad;
};

}  // namespace

void TDigest::add(const Item& item, double /*weight*/) {
  if (buffer_.size() == buffer_.capacity()) [[unlikely]]
    make_room();
  extent_.add(item.number);
  buffer_.push_back(item.number);
}

void TDigest::make_room() {
  if (buffer_.size() >= kBacklog * k_) return compress();
  buffer_.reserve(next_capacity(buffer_.size(), expected_));
}

void TDigest::merge(const Sketch& other) {
  const auto& that = static_cast<const TDigest&>(other);
  if (that.empty()) return;
  compressed_ = empty() && that.compressed_;
  if (empty()) backwards_ = that.backwards_;
  extent_.merge(that.extent_);
  take(that.centroids_);
  buffer_.insert(buffer_.end(), that.buffer_.begin(), that.buffer_.end());
  if (centroids_.size() + buffer_.size() >= kBacklog * k_) compress();
}

// From the back, and without a branch on the values.
void TDigest::take(std::span<const Centroid> ascending) {
  const size_t old_size = centroids_.size();
  centroids_.resize(old_size + ascending.size());
  Centroid* const first = centroids_.data();
  Centroid* old = first + old_size;
  const Centroid* added = ascending.data() + ascending.size();
  for (Centroid* out = first + centroids_.size(); old != first && added != ascending.data();) {
    const auto stays = static_cast<size_t>(old[-1].mean > added[-1].mean);
    const std::array<const Centroid*, 2> choices{added, old};
    *--out = choices[stays][-1];
    old -= stays;
    added -= 1 - stays;
  }
  std::copy(ascending.data(), added, first);
}

void TDigest::flush() {
  if (buffer_.empty()) return;
  sort_numbers(buffer_);
  std::vector<Centroid> singles(buffer_.size());
  for (size_t i = 0; i < singles.size(); ++i) singles[i] = {buffer_[i], 1};
  buffer_.clear();
  take(singles);
  compressed_ = false;
}

void TDigest::compress() {
  flush();
  if (compressed_ || centroids_.size() <= 2) return;
  if (backwards_) std::ranges::reverse(centroids_);
  // With a values on one side of it and b on the other, a centroid may weigh a x b x `room`.
  const auto total = static_cast<double>(extent_.count);
  const auto compression = static_cast<double>(2 * k_);
  const double room = (4 * std::log(total / compression) + 24) / compression / total;

  // The two ends stay as they are.
  Centroid* out = centroids_.data() + 1;
  const Centroid* const last = &centroids_.back();
  double before = centroids_[0].weight;
  for (const Centroid* next = out; next != last;) {
    const Centroid first = *next++;
    const double most = before * (total - before) * room;
    double weight = first.weight;
    double offset = 0;  // Scaled down, as the distances of large values would overflow.
    for (; next != last; ++next) {
      const double grown = weight + next->weight;
      if (grown > std::min(most, (before + grown) * (total - before - grown) * room)) break;
      offset += (next->mean * 0x1p-66 - first.mean * 0x1p-66) * next->weight;
      weight = grown;
    }
    const auto [least, greatest] = std::minmax(first.mean, next[-1].mean);
    *out++ = {std::clamp(first.mean + offset / weight * 0x1p66, least, greatest), weight};
    before += weight;
  }
  *out++ = *last;
  centroids_.resize(static_cast<size_t>(out - centroids_.data()));
  if (backwards_) std::ranges::reverse(centroids_);
  backwards_ = !backwards_;
  compressed_ = true;
}

void TDigest::trim() {
  compress();
  buffer_ = std::vector<double>();
  if (centroids_.capacity() > 2 * centroids_.size()) centroids_.shrink_to_fit();
}

// Each centroid's mean is taken for the value at its middle rank.
Interval TDigest::locate(uint64_t rank) const {
  TDigest all = *this;
  all.flush();
  all.centroids_.push_back({extent_.max, 0});
  const double wanted = static_cast<double>(rank) - 0.5;
  double passed = 0;
  double last_middle = 0;
  double last_mean = extent_.min;
  for (const auto& [mean, weight] : all.centroids_) {
    const double middle = passed + weight / 2;
    if (middle >= wanted) {
      return Interval::exactly(
          std::lerp(last_mean, mean, (wanted - last_middle) / (middle - last_middle)));
    }
    passed += weight;
    last_middle = middle;
    last_mean = mean;
  }
  return Interval::exactly(extent_.max);
}

void TDigest::write(ByteWriter& out) const {
  const bool many = extent_.count > 1;
  const uint8_t flags = empty() ? kEmpty : !many ? kSingleValue : backwards_ ? kBackwards : 0;
  out.put(Preamble{static_cast<uint8_t>(many ? 2 : 1), 1, kFamily, static_cast<uint16_t>(k_), flags,
                   0});
  if (many) out.put(uint64_t{centroids_.size()});  // And no buffered values.
  if (!empty()) out.put(extent_.min);
  if (!many) return;
  out.put(extent_.max);
  char* at = out.extend(centroids_.size() * sizeof(Centroid));
  for (const auto& [mean, weight] : centroids_)
    at = store(store(at, mean), static_cast<uint64_t>(std::min(weight, 0x1p63)));
}

void TDigest::read(ByteReader& in) {
  require(read_image(in, false) == k_, "the t-digest has another k");
}

void TDigest::import_from(ByteReader& in) {
  compressed_ = read_image(in, true) == k_ && compressed_;
}

// The image does not say whether it holds doubles or floats, but its length does.
size_t TDigest::read_image(ByteReader& in, bool may_be_floats) {
  const auto preamble = in.get<Preamble>();
  require(preamble.family == kFamily && preamble.serial_version == 1, "not a t-digest image");
  if ((preamble.flags & kEmpty) != 0) return preamble.k;
  if ((preamble.flags & kSingleValue) != 0) {
    const bool floats = may_be_floats && in.remaining() == sizeof(float);
    add({{}, {}, floats ? in.get<float>() : in.get<double>()}, 1);
    extent_.verify();
    return preamble.k;
  }
  backwards_ = (preamble.flags & kBackwards) != 0;
  const size_t centroids = in.get<uint32_t>();
  const size_t buffered = in.get<uint32_t>();
  if (may_be_floats && in.remaining() == (2 + 2 * centroids + buffered) * sizeof(float)) {
    read_values<float, uint32_t>(in, centroids, buffered);
  } else {
    read_values<double, uint64_t>(in, centroids, buffered);
  }
  compressed_ = centroids <= 2 * k_;
  return preamble.k;
}

template <typename Number, typename Weight>
void TDigest::read_values(ByteReader& in, size_t centroids, size_t buffered) {
  ByteReader values(in.bytes((2 + 2 * centroids + buffered) * sizeof(Number)));
  extent_.min = values.get<Number>();
  extent_.max = values.get<Number>();
  extent_.verify();
  const auto next_value = [&] {
    const double value = values.get<Number>();
    require(value >= extent_.min && value <= extent_.max,
            "a t-digest's value lies past its extremes");
    return value;
  };
  extent_.count = buffered;
  centroids_.resize(centroids);
  for (Centroid& centroid : centroids_) {
    centroid.mean = next_value();
    const uint64_t weight = values.get<Weight>();
    require(weight > 0 && weight <= kLargestCount - extent_.count,
            "a centroid's weight is impossible");
    extent_.count += weight;
    centroid.weight = static_cast<double>(weight);
  }
  // Rounding can leave another writer's means slightly out of order.
  if (!std::ranges::is_sorted(centroids_, {}, &Centroid::mean))
    std::ranges::stable_sort(centroids_, {}, &Centroid::mean);
  buffer_.resize(buffered);
  std::ranges::generate(buffer_, next_value);
  require(extent_.count > 1, "the t-digest has too few values");
}

size_t TDigest::memory() const {
  return sizeof *this + centroids_.capacity() * sizeof(Centroid) +
         buffer_.capacity() * sizeof(double);
}

template void fold<TDigest>(const Feed&);

}  // namespace sketchdb
