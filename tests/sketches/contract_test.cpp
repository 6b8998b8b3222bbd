#include <doctest/doctest.h>

#include "tests/sketches/helpers.h"

namespace sketchdb::test {
namespace {

void each_kind(void (*check)(const Kind&, Tested)) {
  for (const Kind& kind : kinds()) {
    INFO(std::string(kind.name), " ", std::string(kind.hash));
    check(kind, Tested(kind, std::clamp(8, kind.size.least, kind.size.usual)));
  }
}

Question question_about(const Measure* measure) { return {measure, {1, 2}, 5, "0"}; }

// Every number in the answers to all that the kind can be asked.
std::vector<double> answers(const Kind& kind, const Tested& sketch) {
  std::vector<double> numbers;
  const Tested none = sketch.fresh();
  for (const Measure* measure : kind.measures) {
    const Answer answer = measure->compare
                              ? measure->compare({*sketch, *none}, {*none, *sketch, 0.5})
                              : sketch.ask(question_about(measure));
    std::vector<RankedKey> parts = answer.ranking.value_or(Ranking()).keys;
    parts.push_back({"", answer.interval});
    for (const auto& [key, weight] : parts)
      numbers.insert(numbers.end(), {weight.value, weight.lower, weight.upper});
  }
  return numbers;
}

// From empty to estimating, with negative numbers, long keys and both sorts of weight.
std::vector<std::string> images(const Tested& like) {
  std::vector<std::string> images;
  for (const int count : {0, 1, 5, 20, 3'000}) {
    Tested sketch = like.fresh();
    sketch.add_range(-count / 3, count - count / 3);
    images.push_back(sketch.bytes());
    sketch.add(std::string(40, 'k'), 900, 1e9);
    images.push_back(sketch.bytes());
    sketch.add("half", 700.5, 0.5);
    images.push_back(sketch.bytes());
  }
  return images;
}

// All of a short image, and a spread of the rest of a long one.
std::vector<size_t> places_in(const std::string& image) {
  std::vector<size_t> places;
  for (size_t at = 0; at < image.size(); at += at < 100 || image.size() < 1'000 ? 1 : 197)
    places.push_back(at);
  return places;
}

TEST_CASE("a sketch is empty until it takes an item") {
  each_kind([](const Kind& kind, Tested sketch) {
    sketch->merge(*sketch.fresh());
    CHECK(sketch->empty());
    CHECK(sketch.reloaded()->empty());
    sketch.add_range(0, 1);
    CHECK_FALSE(sketch->empty());
    CHECK_FALSE(sketch.reloaded()->empty());
    CHECK(sketch.ask(question_about(kind.measures[0])).bound == kind.bound);
  });
}

TEST_CASE("storing a sketch, or merging it with an empty one, changes nothing") {
  each_kind([](const Kind& kind, Tested like) {
    for (const std::string& image : images(like)) CHECK(like.loaded_from(image).bytes() == image);
    for (const int count : {1, 2, 8, 9, 30, 5'000}) {
      Tested sketch = like.fresh();
      sketch.add_range(0, count);
      const Tested loaded = sketch.reloaded();
      CHECK(answers(kind, loaded) == answers(kind, sketch));
      Tested pool = like.fresh();
      pool->merge(*loaded);
      pool->merge(*like.fresh());
      CHECK(pool.bytes() == sketch.bytes());
    }
  });
}

TEST_CASE("a sketch that counts its items says how many it took") {
  each_kind([](const Kind& kind, Tested sketch) {
    const bool counts = kind.reads == Reads::kNumber || kind.name == "frequency";
    for (const uint64_t total : {700U, 3'700U}) {
      sketch.add_range(0, total == 700 ? 700 : 3'000);
      CHECK(sketch.reloaded()->counted() == (counts ? total : 0));
    }
  });
}

TEST_CASE("every truncation is an error") {
  each_kind([](const Kind&, Tested like) {
    for (const std::string& image : images(like)) {
      for (const size_t size : places_in(image))
        CHECK_THROWS_AS(like.loaded_from(image.substr(0, size)), Error);
      CHECK_THROWS_AS(like.loaded_from(image.substr(0, image.size() - 1)), Error);
    }
  });
}

using Load = Tested (Tested::*)(std::string_view) const;

// Returns how many of the damaged forms were refused.
size_t damage_each_byte(const Kind& kind, const Tested& like, Load load, const std::string& image) {
  const auto accepts = [&](const std::string& bytes) {
    try {
      Tested sketch = (like.*load)(bytes);
      CHECK(sketch->memory() < 20'000 + 100 * bytes.size());
      if (!sketch->empty()) answers(kind, sketch);
      sketch->merge(*(like.*load)(bytes));
      sketch.add_range(0, 3);
      answers(kind, sketch);
      return !sketch.bytes().empty();
    } catch (const Error&) {
      return false;
    }
  };
  CHECK(accepts(image));
  size_t refused = 0;
  for (const size_t at : places_in(image)) {
    for (const int byte : {0, 0x7f, 0xff, image[at] ^ 1}) {
      std::string damaged = image;
      damaged[at] = static_cast<char>(byte);
      refused += accepts(damaged) ? 0 : 1;
    }
  }
  return refused;
}

TEST_CASE("a damaged byte gives an error, or a sketch that is safe to use") {
  each_kind([](const Kind& kind, Tested like) {
    size_t refused = 0;
    for (const std::string& image : images(like))
      refused += damage_each_byte(kind, like, &Tested::loaded_from, image);
    CHECK(refused > 50);
  });
}

TEST_CASE("an export can be imported, and damage to it is safe too") {
  each_kind([](const Kind& kind, Tested like) {
    if (kind.system.empty()) return;
    size_t refused = 0;
    for (const int count : {0, 1, 20, 3'000}) {
      Tested sketch = like.fresh();
      sketch.add_range(0, count);
      const std::string image = sketch.exported();
      CHECK(like.imported_from(image).exported() == image);
      CHECK_THROWS_AS(like.imported_from(image.substr(0, image.size() - 1)), Error);
      refused += damage_each_byte(kind, like, &Tested::imported_from, image);
    }
    CHECK(refused > 20);
  });
}

TEST_CASE("an image of another family or version is refused") {
  for (const std::string_view kind : {"distinct", "quantile", "topk", "set", "tdigest"}) {
    const Tested like(kind, 16);
    for (const std::string& image : images(like)) {
      for (const size_t at : {1, 2}) {
        std::string other = image;
        other[at] = static_cast<char>(other[at] + 2);
        CHECK_THROWS_AS(like.loaded_from(other), Error);
      }
    }
  }
}

TEST_CASE("folding a column skips missing items, and missing weights where they count") {
  each_kind([](const Kind& kind, Tested folded) {
    const std::string padded(kKeyPadding + 3, 'k');
    const auto item = [&](size_t size) {
      const std::string_view text(padded.data(), size);
      return Item{text, text, static_cast<double>(size)};
    };
    const std::array items{item(1), Item(), item(2), item(3)};
    const std::array weights{item(3), item(1), Item(), item(1)};
    Tested other = folded.fresh();
    const std::array targets{&*folded, &*folded, &*folded, &*other};
    kind.fold({targets, items.data(), weights.data()});

    Tested added = folded.fresh();
    added.add("k", 3, 1);
    if (!kind.takes_weight) added.add("kk", 1, 2);
    CHECK(folded.bytes() == added.bytes());
    CHECK_FALSE(other->empty());
  });
}

TEST_CASE("memory stays small however many items come") {
  each_kind([](const Kind&, Tested sketch) {
    for (int from = 0; from < 100'000; from += 1'000) {
      sketch.add_range(from, from + 1'000);
      CHECK(sketch->memory() < 150'000);
    }
  });
}

}  // namespace
}  // namespace sketchdb::test
