#include "sketches/histogram.h"

#include <numeric>

#include "sketches/histogram_grid.h"
#include "sketches/vectorised.h"

namespace sketchdb {
namespace {

SKETCHDB_VECTORISED void add_counts(uint64_t* into, const uint64_t* from, size_t count) {
  for (size_t i = 0; i < count; ++i) into[i] += from[i];
}

SKETCHDB_VECTORISED uint32_t occupied(const uint64_t* counts) {
  uint64_t mask = 0;
  for (uint64_t i = 0; i < 32; ++i) mask |= uint64_t{counts[i] != 0 ? 1U : 0U} << i;
  return static_cast<uint32_t>(mask);
}

}  // namespace

template <typename Visit>
void Histogram::Side::each_page(Visit visit) const {
  for (size_t i = 0; i < places_.size(); ++i) {
    if (places_[i] != 0) visit(first_ + static_cast<int>(i), pages_[places_[i] - 1]);
  }
}

inline Histogram::Page& Histogram::Side::page(int number) {
  const auto index = static_cast<size_t>(number - first_);
  if (index >= places_.size() || places_[index] == 0) [[unlikely]] {
    return add_page(number);
  }
  return pages_[places_[index] - 1];
}

Histogram::Page& Histogram::Side::add_page(int number) {
  constexpr int kMargin = 8;  // Neighbouring pages usually follow.
  if (places_.empty()) first_ = number;
  if (places_.empty() || number < first_) {
    const int added = first_ - number + kMargin;
    places_.reserve(2 * kMargin);
    places_.insert(places_.begin(), static_cast<size_t>(added), 0);
    first_ -= added;
  }
  const auto index = static_cast<size_t>(number - first_);
  if (index >= places_.size()) places_.resize(index + kMargin);
  if (pages_.size() == 4) pages_.reserve(kMargin + 4);
  places_[index] = static_cast<uint32_t>(pages_.size() + 1);
  return pages_.emplace_back();
}

void Histogram::Side::merge(const Side& other) {
  other.each_page([&](int number, const Page& counts) {
    add_counts(page(number).data(), counts.data(), counts.size());
  });
}

void Histogram::Side::write(ByteWriter& out) const {
  out.varint(pages_.size());
  each_page([&](int number, const Page& counts) {
    const uint32_t mask = occupied(counts.data());
    out.varint(static_cast<uint64_t>(number >= 0 ? 2 * number : -2 * number - 1));
    out.put(mask);
    for (uint32_t left = mask; left != 0; left &= left - 1) {
      out.varint(counts[static_cast<size_t>(std::countr_zero(left))]);
    }
  });
}

uint64_t Histogram::Side::read(ByteReader& in, const HistogramGrid& grid) {
  const int lowest = grid.bucket(std::numeric_limits<double>::denorm_min()) >> kPageBits;
  uint64_t total = 0;
  for (uint64_t pages = in.varint(); pages > 0; --pages) {
    const uint64_t zigzag = in.varint();
    require(zigzag <= 2 * static_cast<uint64_t>(-int64_t{lowest}),
            "a bucket lies outside all doubles");
    const int half = static_cast<int>(zigzag / 2);
    Page& counts = page(zigzag % 2 == 0 ? half : -half - 1);
    for (auto left = in.get<uint32_t>(); left != 0; left &= left - 1) {
      const uint64_t count = in.varint();
      require(!__builtin_add_overflow(total, count, &total), "the buckets hold too many values");
      counts[static_cast<size_t>(std::countr_zero(left))] += count;
    }
  }
  return total;
}

uint64_t Histogram::Side::count() const {
  uint64_t total = 0;
  for (const Page& counts : pages_) total = std::accumulate(counts.begin(), counts.end(), total);
  return total;
}

int Histogram::Side::bucket_at(uint64_t rank) const {
  int bucket = 0;
  uint64_t passed = 0;
  each_page([&](int number, const Page& counts) {
    for (size_t i = 0; i < counts.size() && passed < rank; ++i) {
      passed += counts[i];
      bucket = number * (1 << kPageBits) + static_cast<int>(i);
    }
  });
  return bucket;
}

size_t Histogram::Side::memory() const {
  return places_.capacity() * sizeof(uint32_t) + pages_.capacity() * sizeof(Page);
}

Histogram::Histogram(const SketchParams& params) : grid_(&HistogramGrid::of(params.size)) {}

void Histogram::add(const Item& item, double /*weight*/) {
  extent_.add(item.number);
  if (item.number == 0) {
    ++zeros_;
    return;
  }
  const int bucket = grid_->bucket(std::abs(item.number));
  Page& counts = (item.number > 0 ? positive_ : negative_).page(bucket >> kPageBits);
  ++counts[static_cast<size_t>(bucket) % counts.size()];
}

void Histogram::merge(const Sketch& other) {
  const auto& that = static_cast<const Histogram&>(other);
  extent_.merge(that.extent_);
  zeros_ += that.zeros_;
  positive_.merge(that.positive_);
  negative_.merge(that.negative_);
}

void Histogram::write(ByteWriter& out) const {
  extent_.write(out);
  positive_.write(out);
  negative_.write(out);
}

void Histogram::read(ByteReader& in) {
  extent_.read(in);
  zeros_ = extent_.count;
  for (Side* side : {&positive_, &negative_}) {
    const uint64_t count = side->read(in, *grid_);
    require(count <= zeros_, "the buckets hold more values than the histogram");
    zeros_ -= count;
  }
}

Interval Histogram::locate(uint64_t rank) const {
  const uint64_t negatives = negative_.count();
  if (rank <= negatives) {
    const Interval magnitude = grid_->span(negative_.bucket_at(negatives - rank + 1));
    return {-magnitude.value, -magnitude.upper, -magnitude.lower};
  }
  if (rank <= negatives + zeros_) return Interval::exactly(0);
  return grid_->span(positive_.bucket_at(rank - negatives - zeros_));
}

size_t Histogram::memory() const { return sizeof *this + positive_.memory() + negative_.memory(); }

template void fold<Histogram>(const Feed&);

}  // namespace sketchdb
