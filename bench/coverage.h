// Measures how often each sketch's interval holds, and how wide it is, over independent trials.
//
// A trial is one random stream, whose exact answers are counted as it is made. Each sketch is asked
// at many sizes along it, in three forms: one sketch that took every item, small cells pooled as a
// query pools them, and the same cells rolled up as the store does.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "sketches/hash.h"
#include "sketches/keys.h"
#include "sketches/kinds.h"

namespace sketchdb::coverage {

struct Subject {
  std::string_view kind;
  int size = 0;
  uint64_t most_items = 0;
  std::string_view hash{};
};

// One question's answers, at one size and in one form, over all trials.
struct Tally {
  Bound bound = Bound::kExact;
  bool may_be_wide = false;  // A sample that is nearly always empty says little, and errs little.
  uint64_t held = 0;
  double half_widths = 0;
  std::vector<double> errors;

  void add(const Interval& interval, double truth, double unit = 1) {
    held += interval.holds(truth) ? 1 : 0;
    half_widths += (interval.upper - interval.lower) / 2 / unit;
    errors.push_back(std::abs(interval.value - truth) / unit);
  }
  double trials() const { return static_cast<double>(errors.size()); }
  double share() const { return static_cast<double>(held) / trials(); }
  // The mean half-width over the 95th-percentile error, or zero where the answers are exact.
  double padding() const {
    if (half_widths == 0) return 0;
    std::vector<double> sorted = errors;
    std::ranges::sort(sorted);
    return half_widths / trials() / sorted[(sorted.size() * 95 + 99) / 100 - 1];
  }
};

// By question and form, and then by the number of items.
using Tallies = std::map<std::pair<std::string_view, std::string_view>, std::map<uint64_t, Tally>>;

// Items that all differ in identity, with evenly spread numbers or skewed keys.
class Stream {
 public:
  static constexpr size_t kBlock = 512;

  Stream(Reads reads, uint64_t seed)
      : reads_(reads),
        seed_(scramble(seed)),
        step_(static_cast<int64_t>(seed_ >> 34U | 1U << 29U)) {
    for (size_t i = 0; i < kBlock; ++i) {
      items_[i].text = items_[i].identity = {reinterpret_cast<const char*>(&words_[i]), 8};
    }
  }
  Stream(const Stream&) = delete;

  const Item* next(size_t count) {
    const uint64_t first = seed_ + size_;
    size_ += count;
    if (reads_ == Reads::kIdentity) std::iota(words_.data(), words_.data() + count, first);
    for (size_t i = 0; reads_ == Reads::kNumber && i < count; ++i) {
      const size_t index = scramble(first + i) % kValues;
      ++counts_[index];
      items_[i].number = number(index);
    }
    for (size_t i = 0; (reads_ == Reads::kText || reads_ == Reads::kLookup) && i < count; ++i) {
      // Each power of two is as likely as the next, much as in Zipf's law.
      const uint64_t random = scramble(first + i);
      ++counts_[words_[i] = random % kValues >> (random >> 60U)];
    }
    return items_.data();
  }

  uint64_t size() const { return size_; }

  void judge(const Question& question, const Answer& answer, Tally& tally) const {
    tally.bound = answer.bound;
    if (question.measure == &kTop) {
      tally.held += holds(*answer.ranking) ? 1 : 0;
      return tally.errors.push_back(0);
    }
    tally.add(answer.interval, exact(question), reads_ == Reads::kNumber ? number(kZero + 1) : 1);
  }

 private:
  static constexpr size_t kValues = 32'768;
  static constexpr int64_t kZero = 1'000;

  // Their sum needs more bits than a double has.
  int64_t scaled(size_t index) const { return (static_cast<int64_t>(index) - kZero) * step_; }
  double number(size_t index) const { return static_cast<double>(scaled(index)) * 0x1p-30; }

  double exact(const Question& question) const {
    if (question.measure == &kDistinct) return static_cast<double>(size_);
    if (question.measure->operands == Operands::kKey) {
      const double count = counts_.at(load<uint64_t>(question.key.data()));
      return question.measure->yields == Yields::kYesOrNo ? std::min(count, 1.0) : count;
    }
    if (question.measure == &kSum) {
      __int128_t sum = 0;
      for (size_t i = 0; i < kValues; ++i) sum += __int128_t{scaled(i)} * counts_[i];
      return static_cast<double>(sum) * 0x1p-30;
    }
    const uint64_t rank = question.quantile.rank_among(size_);
    size_t index = 0;
    for (uint64_t passed = counts_[0]; passed < rank;) passed += counts_[++index];
    return number(index);
  }

  bool holds(const Ranking& ranking) const {
    std::vector<uint32_t> unlisted = counts_;
    for (const auto& [key, weight] : ranking.keys) {
      const auto index = load<uint64_t>(key.data());
      if (!weight.holds(counts_.at(index))) return false;
      unlisted[index] = 0;
    }
    return std::ranges::max(unlisted) <= ranking.unlisted_upper;
  }

  Reads reads_;
  uint64_t seed_;
  int64_t step_;
  uint64_t size_ = 0;
  std::array<uint64_t, kBlock + kKeyPadding / 8> words_{};
  std::array<Item, kBlock> items_;
  std::vector<uint32_t> counts_ = std::vector<uint32_t>(kValues);
};

inline std::vector<std::pair<std::string_view, Question>> questions_for(const Kind& kind) {
  if (kind.answers(kDistinct)) return {{"count", {&kDistinct, {}, 0}}};
  if (kind.reads == Reads::kLookup) {
    const auto about = [&](uint64_t key) {
      return Question{
          kind.measures[0], {}, 0, std::string(reinterpret_cast<const char*>(&key), sizeof key)};
    };
    return {{"hot key", about(1)}, {"rare key", about(30'000)}};
  }
  if (kind.answers(kTop)) return {{"top 20", {&kTop, {}, 20}}};
  if (kind.answers(kSum)) return {{"sum", {&kSum, {}, 0}}};
  return {{"p50", {&kPercentile, {1, 2}, 0}}, {"p99", {&kPercentile, {99, 100}, 0}}};
}

// 1, 2, 5, 10, 20 and so on.
inline uint64_t size_after(uint64_t size) {
  uint64_t power = 1;
  while (power * 10 <= size) power *= 10;
  return size == 2 * power ? 5 * power : std::max<uint64_t>(1, 2 * size);
}

inline void run_trial(const Kind& kind, const Subject& subject, uint64_t seed, Tallies& tallies) {
  constexpr uint64_t kCellsPerSize = 4;
  uint64_t coins = scramble(seed);
  const auto make = [&](bool rolled_up, bool for_query = false) {
    return kind.make(
        {subject.size, scramble(seed + 1), scramble(++coins), rolled_up, 0, for_query});
  };
  const auto none = make(false);
  const auto single = make(false);
  const auto pooled = make(false, true);
  const auto rolled = make(true);
  const std::vector<Sketch*> to_single(Stream::kBlock, single.get());
  Stream stream(kind.reads, seed);

  for (uint64_t size = 1; size <= subject.most_items; size = size_after(size)) {
    for (uint64_t cells = kCellsPerSize; cells > 0; --cells) {
      const auto cell = make(false);
      const std::vector<Sketch*> to_cell(Stream::kBlock, cell.get());
      for (uint64_t left = (size - stream.size()) / cells; left > 0;) {
        const size_t count = std::min<uint64_t>(left, Stream::kBlock);
        const Item* items = stream.next(count);
        kind.fold({{to_single.data(), count}, items});
        kind.fold({{to_cell.data(), count}, items});
        left -= count;
      }
      cell->trim();
      pooled->merge(*cell);
      rolled->merge(*cell);
      rolled->trim();
    }
    single->trim();
    for (const auto& [name, question] : questions_for(kind)) {
      for (const auto& [form, sketch] : {std::pair{"single", single.get()},
                                         {"pooled", pooled.get()},
                                         {"rolled up", rolled.get()}}) {
        stream.judge(question, sketch->ask(question, *none, 0), tallies[{name, form}][size]);
      }
    }
  }
}

// Two sets that share one item in `period`. The second is twice the size, so their samples differ.
inline void run_overlap_trial(const Kind& kind, const Subject& subject, uint64_t seed,
                              uint64_t period, Tallies& tallies) {
  const auto make = [&] { return kind.make({subject.size, scramble(seed + 1)}); };
  const std::array sets{make(), make()};
  const auto none = make();
  std::array<uint64_t, 1 + kKeyPadding / 8> word{};
  const std::string_view key(reinterpret_cast<const char*>(word.data()), 8);
  uint64_t count = 0;
  for (uint64_t size = 1; size <= subject.most_items; size = size_after(size)) {
    for (; count < size; ++count) {
      for (const size_t set : {0U, 1U, 1U}) {
        sets[set]->add({key, key}, 1);
        if (set == 1 || count % period != 0) ++word[0];
      }
    }
    const uint64_t shared = (size + period - 1) / period;
    for (const Measure* measure : kind.measures) {
      if (measure->compare == nullptr) continue;
      const bool intersects = measure->name().ends_with("intersect");
      const Answer answer = measure->compare({*sets[0], *none}, {*sets[1], *none});
      Tally& tally =
          tallies[{intersects ? "both" : "only one", period == 2 ? "1 in 2" : "1 in 1000"}][size];
      tally.bound = answer.bound;
      tally.may_be_wide = period != 2;
      tally.add(answer.interval, static_cast<double>(intersects ? shared : size - shared));
    }
  }
}

inline Tallies measure(const Subject& subject, uint64_t trials) {
  const Kind& kind = *find_kind(subject.kind, subject.hash);
  const uint64_t seed = xxh3(subject.kind, static_cast<uint64_t>(subject.size));
  const bool compares = std::ranges::any_of(
      kind.measures, [](const Measure* one) { return one->compare != nullptr; });
  Tallies tallies;
  for (uint64_t trial = 0; trial < trials; ++trial) {
    run_trial(kind, subject, scramble(seed + trial), tallies);
    if (!compares) continue;
    for (const uint64_t period : {2U, 1000U})
      run_overlap_trial(kind, subject, scramble(seed + trial), period, tallies);
  }
  return tallies;
}

// One question in one form, over all sizes.
struct Verdict {
  Bound bound = Bound::kExact;
  double share = 0;
  double worst_share = 1;
  double worst_padding = 0;
  bool passed = true;
};

inline Verdict judge(const Subject& subject, const std::map<uint64_t, Tally>& sizes) {
  Verdict verdict;
  for (const auto& [size, tally] : sizes) {
    verdict.bound = std::max(verdict.bound, tally.bound);
    verdict.share += tally.share() / static_cast<double>(sizes.size());
    verdict.worst_share = std::min(verdict.worst_share, tally.share());
    if (tally.bound == Bound::k95 && !tally.may_be_wide)
      verdict.worst_padding = std::max(verdict.worst_padding, tally.padding());
  }
  const double miss = miss_rate(verdict.bound);
  const double standard_error = std::sqrt((1 - miss) * miss / sizes.begin()->second.trials());
  verdict.passed = verdict.share >= 1 - 1.2 * miss - 1e-9 &&
                   verdict.worst_share >= 1 - miss - 3 * standard_error &&
                   verdict.worst_padding <= (subject.kind == "distinct" ? 1.3
                                             : subject.kind == "set"    ? 1.5
                                                                        : 3);
  return verdict;
}

}  // namespace sketchdb::coverage
