// Makes, feeds, stores and asks sketches of any kind.
#pragma once

#include <algorithm>
#include <string>

#include "sketches/keys.h"
#include "sketches/kinds.h"

namespace sketchdb::test {

// A sketch, with what it takes to make another like it.
class Tested {
 public:
  Tested(std::string_view kind, int size, uint64_t coin_seed = 1)
      : Tested(kind, {size, kDataSketchesSeed, coin_seed}) {}
  Tested(std::string_view kind, const SketchParams& params) : Tested(*find_kind(kind), params) {}
  Tested(const Kind& kind, int size) : Tested(kind, {size, kDataSketchesSeed, 1}) {}
  Tested(const Kind& kind, const SketchParams& params)
      : kind_(&kind), params_(params), sketch_(kind.make(params)) {}

  Sketch* operator->() const { return sketch_.get(); }
  Sketch& operator*() const { return *sketch_; }
  Tested fresh() const { return {*kind_, params_}; }

  // The padding is not zero, as it is not in a line of input.
  void add(std::string_view key, double weight = 1, double number = 0) {
    const std::string padded = std::string(key).append(kKeyPadding, '#');
    const std::string_view text(padded.data(), key.size());
    sketch_->add({text, text, number}, weight);
  }
  void add(double number) { sketch_->add({{}, {}, number}, 1); }
  // Each is both a key and a number.
  void add_range(int from, int to) {
    for (int i = from; i < to; ++i) add(std::to_string(i), 1, i);
  }

  std::string bytes() {
    sketch_->trim();
    std::string bytes;
    ByteWriter out(bytes);
    sketch_->write(out);
    return bytes;
  }
  Tested loaded_from(std::string_view bytes) const {
    Tested loaded = fresh();
    ByteReader in(bytes);
    loaded->read(in);
    in.finish();
    return loaded;
  }
  Tested reloaded() { return loaded_from(bytes()); }

  std::string exported() {
    sketch_->trim();
    std::string bytes;
    ByteWriter out(bytes);
    sketch_->export_to(out);
    return bytes;
  }
  Tested imported_from(std::string_view bytes) const {
    Tested imported = fresh();
    ByteReader in(bytes);
    imported->import_from(in);
    in.finish();
    return imported;
  }

  Answer ask(const Question& question) const { return sketch_->ask(question, *fresh(), 0); }
  Interval ask(const Measure& measure) const { return ask({&measure}).interval; }
  Interval quantile(uint64_t numerator, uint64_t denominator) const {
    return ask({&kPercentile, {numerator, denominator}, 0}).interval;
  }
  Ranking top(size_t keys) const { return ask({&kTop, {}, keys}).ranking.value(); }

 private:
  const Kind* kind_;
  SketchParams params_;
  std::unique_ptr<Sketch> sketch_;
};

inline bool is_exactly(const Interval& interval, double value) {
  return interval.value == value && interval.lower == value && interval.upper == value;
}

inline std::string hex(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    text += "0123456789abcdef"[static_cast<uint8_t>(byte) >> 4U];
    text += "0123456789abcdef"[static_cast<uint8_t>(byte) & 15U];
  }
  return text;
}

// The same numbers with every standard library.
class Dice {
 public:
  explicit Dice(uint64_t seed) : state_(scramble(seed + 1)) {}

  uint64_t bits() { return scramble(++state_); }
  size_t below(size_t limit) { return bits() % limit; }
  double unit() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
  // Small numbers are far likelier than large ones.
  size_t skewed() { return below(size_t{1} << below(14)); }

 private:
  uint64_t state_;
};

}  // namespace sketchdb::test
