#include "sketches/frequency.h"

#include <cmath>
#include <numbers>
#include <numeric>

#include "sketches/vectorised.h"

namespace sketchdb {
namespace {

constexpr size_t kWidth = 2719;  // e / 0.001
constexpr size_t kDepth = 5;     // ln(1 / 0.01)
constexpr size_t kMostListed = 1024;
constexpr std::array<uint64_t, kDepth> kRowSeeds{
    scramble(1) | 1U, scramble(2) | 1U, scramble(3) | 1U, scramble(4) | 1U, scramble(5) | 1U};

enum Form : uint8_t { kListed, kRows };

size_t place(uint64_t hash, size_t row) {
  return row * kWidth + static_cast<size_t>((hash * kRowSeeds[row] >> 32U) * kWidth >> 32U);
}

SKETCHDB_VECTORISED void add_rows(uint64_t* __restrict into, const uint64_t* from) {
  for (size_t i = 0; i < kWidth * kDepth; ++i) into[i] += from[i];
}

}  // namespace

constexpr Measure kFrequency{
    "approx_frequency", "(url, '/cart')", Operands::kKey, Yields::kCount,
    [](auto& question, auto& values, auto&) { return values.weight_of(question.key); }};

Frequency::Frequency(const SketchParams& params) : few_(kMostListed, params.expected) {}

void Frequency::add(const Item& item, double /*weight*/) { add({xxh3(item.identity), 1}); }

inline void Frequency::add(const Entry& entry) {
  if (counters_.empty()) {
    if (few_.add(entry)) return;
    make_dense();
  }
  count(entry);
}

inline void Frequency::count(const Entry& entry) {
  uint64_t* const counters = counters_.data();
  const auto [hash, times] = entry;
  for (size_t row = 0; row < kDepth; ++row) counters[place(hash, row)] += times;
}

void Frequency::make_dense() {
  counters_.resize(kWidth * kDepth);
  for (const Entry& entry : few_.release()) count(entry);
}

void Frequency::merge(const Sketch& other) {
  const auto& that = static_cast<const Frequency&>(other);
  for (const Entry& entry : that.few_.entries()) add(entry);
  if (that.counters_.empty()) return;
  make_dense();
  add_rows(counters_.data(), that.counters_.data());
}

void Frequency::trim() {
  if (!few_.trim()) make_dense();
}

uint64_t Frequency::counted() const {
  uint64_t total = 0;
  for (const Entry& entry : few_.entries()) total += entry.count;
  return counters_.empty() ? total : std::accumulate(counters_.data(), &counters_[kWidth], total);
}

Interval Frequency::count_of(uint64_t hash) const {
  uint64_t count = 0;
  for (const Entry& entry : few_.entries()) count += entry.hash == hash ? entry.count : 0;
  if (counters_.empty()) return Interval::exactly(static_cast<double>(count));

  count = UINT64_MAX;
  for (size_t row = 0; row < kDepth; ++row) count = std::min(count, counters_[place(hash, row)]);
  // By Markov's inequality a row passes this excess at most once in e, and all five once in 148.
  const double excess = std::floor(std::numbers::e * static_cast<double>(counted()) / kWidth);
  const auto most = static_cast<double>(count);
  return {most, std::max(0.0, most - excess), most};
}

Answer Frequency::ask(const Question& question, const Sketch& maybe, double share) const {
  const uint64_t hash = xxh3(question.key);
  Interval count = count_of(hash);
  const double more = static_cast<const Frequency&>(maybe).count_of(hash).upper;
  count.value += std::round(share * more);
  count.upper += more;
  return Answer::of(count, Bound::k99);
}

void Frequency::write(ByteWriter& out) const {
  out.put(counters_.empty() ? kListed : kRows);
  if (counters_.empty()) out.varint(few_.entries().size());
  for (const Entry& entry : few_.entries()) {
    out.put(entry.hash);
    out.varint(entry.count);
  }
  for (const uint64_t counter : counters_) out.varint(counter);
}

void Frequency::read(ByteReader& in) {
  const auto form = in.get<uint8_t>();
  require(form <= kRows, "not a frequency sketch");
  if (form == kListed) {
    const uint64_t keys = in.varint();
    require(keys <= kMostListed, "a frequency sketch lists too many keys");
    for (uint64_t i = 0, total = 0; i < keys; ++i) {
      const Entry entry{in.get<uint64_t>(), in.varint()};
      require(entry.count > 0 && !__builtin_add_overflow(total, entry.count, &total),
              "a key's count is impossible");
      add(entry);
    }
    return;
  }
  require(in.remaining() >= kWidth * kDepth, "the bytes end too early");
  make_dense();
  std::array<__uint128_t, kDepth> totals{};
  for (size_t row = 0; row < kDepth; ++row) {
    for (uint64_t& counter : std::span(counters_).subspan(row * kWidth, kWidth))
      totals[row] += counter = in.varint();
    require(totals[row] == totals[0] && totals[0] < INT64_MAX,
            "the rows of a frequency sketch do not add up");
  }
}

size_t Frequency::memory() const {
  return sizeof *this + few_.memory() + counters_.capacity() * sizeof(uint64_t);
}

template void fold<Frequency>(const Feed&);

}  // namespace sketchdb
