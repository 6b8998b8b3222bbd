#include <doctest/doctest.h>

#include <cmath>
#include <map>

#include "sketches/key_counts.h"
#include "tests/sketches/helpers.h"

namespace sketchdb::test {
namespace {

using Weights = std::map<std::string, double>;

// Lengths on both sides of 32 bytes, and keys that differ only past there or in trailing zeros.
std::string key_for(size_t number) {
  if (number < 40) return std::string(number + 1, '\0');
  return std::string(number % 5 * 14, '/') + std::to_string(number);
}

Tested topk_of(int k, const Weights& weights) {
  Tested sketch("topk", k);
  for (const auto& [key, weight] : weights) sketch.add(key, weight);
  return sketch;
}

void check_holds(const Ranking& ranking, Weights truth) {
  double previous = std::numeric_limits<double>::infinity();
  for (const auto& [key, weight] : ranking.keys) {
    CHECK((weight.holds(truth[key]) && weight.holds(weight.value) && weight.value <= previous));
    previous = weight.value;
    truth.erase(key);
  }
  for (const auto& [key, weight] : truth) CHECK(weight <= ranking.unlisted_upper);
}

TEST_CASE("top-k sketches under capacity merge without error") {
  Tested merged = topk_of(10, {{"a", 3}, {"b", 2}}).reloaded();
  merged->merge(*topk_of(10, {{"b", 2}, {"c", 3}}).reloaded());
  const Ranking all = merged.top(10);
  REQUIRE(all.keys.size() == 3);
  CHECK((all.keys[0].key == "b" && is_exactly(all.keys[0].weight, 4)));
  CHECK((all.keys[1].key == "a" && is_exactly(all.keys[1].weight, 3)));
  CHECK((all.keys[2].key == "c" && is_exactly(all.keys[2].weight, 3)));
  CHECK(all.unlisted_upper == 0);
  CHECK(merged.top(1).unlisted_upper == 3);
}

TEST_CASE("a top-k's bytes are the image and then each key's own error") {
  CHECK(hex(Tested("topk", 1).bytes()) == "01010a0303050000");
  CHECK(hex(topk_of(1, {{"a", 5}, {"b", 2}}).bytes()) ==
        "04010a0303000000"
        "010000000000000007000000000000000200000000000000"
        "03000000000000000100000061"
        "010002");
}

TEST_CASE("a key second in every cell, and one hot only in the last, keep true bounds") {
  for (const int k : {1, 2, 3}) {
    std::vector<Weights> cells;
    Weights truth;
    for (const std::string name : {"a", "b", "c", "d", "e"})
      cells.push_back(
          {{name, 10}, {"second", 9}, {name + name, 2}, {"late", name == "e" ? 30 : 1}});
    for (const Weights& cell : cells) {
      for (const auto& [key, weight] : cell) truth[key] += weight;
    }
    do {
      Tested pooled("topk", k);
      Tested rolled = pooled.fresh();
      for (const Weights& cell : cells) {
        pooled->merge(*topk_of(k, cell).reloaded());
        rolled->merge(*topk_of(k, cell).reloaded());
        rolled = rolled.reloaded();
      }
      check_holds(pooled.top(20), truth);
      check_holds(rolled.top(20), truth);
      if (k == 3) CHECK(pooled.top(1).keys.at(0).key == "second");
    } while (std::next_permutation(cells.begin(), cells.end()));
  }
}

TEST_CASE("top-k bounds hold for whole, fractional, negative and huge weights") {
  Dice dice(1);
  for (int round = 0; round < 32; ++round) {
    const int k = std::array{1, 10, 100, 400}[round / 4 % 4];
    Tested in("topk", k);
    Tested maybe = in.fresh();
    Weights sure;
    Weights some;
    Weights all;
    double total = 0;
    for (int cell_number = 0; cell_number < 6; ++cell_number) {
      Tested cell = in.fresh();
      const bool is_in = cell_number < 4;
      for (size_t left = 1 + dice.below(4'000); left > 0; --left) {
        const std::string key = key_for(dice.skewed());
        const auto whole = static_cast<double>(dice.below(50));
        const double weight = std::array{1.0, whole / 10, whole - 1, whole * 1e15 + 1}[round % 4];
        cell.add(key, weight);
        all[key] += weight;
        if (is_in || dice.below(2) == 0) some[key] += weight;
        if (is_in) sure[key] += weight;
        if (is_in) total += std::max(weight, 0.0);
      }
      (is_in ? in : maybe)->merge(*cell.reloaded());
      if (round >= 16) in = in.reloaded();
    }
    check_holds(in.top(5), sure);
    check_holds(in.top(10'000), sure);
    CHECK(in.reloaded().top(k).unlisted_upper <= total / (k + 1) * 1.000001);
    const Ranking either = *in->ask({&kTop, {}, 50}, *maybe, 0.5).ranking;
    for (const Weights& truth : {sure, some, all}) check_holds(either, truth);
  }
}

TEST_CASE("a key that was listed from the start stays exact among many others") {
  Tested sketch("topk", 10);
  for (int from = 0; from < 20'000; from += 4) {
    sketch.add("hot");
    sketch.add_range(from, from + 4);
  }
  const Ranking ranking = sketch.reloaded().top(1);
  CHECK((ranking.keys.at(0).key == "hot" && is_exactly(ranking.keys[0].weight, 5'000)));
}

TEST_CASE("a flat stream has no top") {
  Tested sketch("topk", 10);
  sketch.add_range(0, 100);
  const Ranking ranking = sketch.reloaded().top(3);
  CHECK((ranking.keys.empty() && ranking.unlisted_upper == 1));
}

TEST_CASE("a zero weight lists no key, and a negative one lowers every lower bound") {
  Tested sketch = topk_of(10, {{"free", 0}}).reloaded();
  CHECK_FALSE(sketch->empty());
  CHECK(sketch.top(5).keys.empty());
  sketch.add("a", 2);
  sketch.add("b", -3);
  const Interval weight = sketch.reloaded().top(5).keys.at(0).weight;
  CHECK((weight.lower == -1 && weight.upper == 2));
}

TEST_CASE("weights past the largest double give NULL") {
  Tested sketch = topk_of(1, {{"a", 1e308}, {"b", 1e308}});
  for (const char* key : {"a", "b", "c"}) sketch.add(key, 1e308);
  CHECK(sketch.reloaded().ask({&kTop, {}, 1}).is_null());
}

TEST_CASE("a stored key without weight is refused") {
  Tested whole = topk_of(10, {{"a", 1}});
  std::string bytes = whole.bytes();
  bytes[32] = 0;
  CHECK_THROWS_WITH(whole.loaded_from(bytes), "a top-k weight is impossible");
}

TEST_CASE("KeyCounts agrees with a plain map, and keeps the order of arrival") {
  Dice dice(2);
  KeyCounts counts;
  std::map<std::string, std::array<double, 2>> model;
  std::vector<std::string> order;
  const auto add_some = [&](KeyCounts& to) {
    for (size_t left = dice.skewed() / 2; left > 0; --left) {
      const std::string key = key_for(dice.skewed());
      if (to.full()) to.make_room(1);
      to.add(key, KeyStart::of(key), 3, 1);
      if (!model.contains(key)) order.push_back(key);
      model[key][0] += 3;
      model[key][1] += 1;
    }
  };
  for (int round = 0; round < 150; ++round) {
    add_some(counts);
    KeyCounts other(dice.below(100));
    add_some(other);
    counts.add_all(other);
    counts.combine();
    if (dice.below(3) == 0) {
      counts.reduce_excess(2);
      for (auto& [key, sums] : model) sums[1] -= 2;
      std::erase_if(model, [](const auto& entry) { return entry.second[1] <= 0; });
      std::erase_if(order, [&](const std::string& key) { return !model.contains(key); });
      counts.shrink_to_fit();
    }
    REQUIRE(counts.size() == order.size());
    for (size_t place = 0; const KeyCounts::Entry& entry : counts.entries()) {
      const std::string& key = order[place++];
      CHECK((counts.key(entry) == key && model[key] == std::array{entry.seen, entry.excess}));
    }
  }
}

TEST_CASE("a padded key's start ignores what follows the key") {
  const std::string text(2 * kKeyPadding, '\xff');
  for (size_t size = 0; size <= text.size(); ++size)
    CHECK((KeyStart::of_padded({text.data(), size}) == KeyStart::of({text.data(), size})));
}

}  // namespace
}  // namespace sketchdb::test
