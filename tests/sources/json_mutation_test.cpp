// Random logs, whole and damaged: reading by block and by learned shape changes no line's outcome.

#include <doctest/doctest.h>

#include <random>

#include "tests/support/plain_json.h"

namespace sketchdb::testing {
namespace {

const std::vector<std::string> kKeys{"ts", "n", "req.host", "req.h.ua", "a_key_past_sixteen_bytes"};

struct Scalar {
  std::string json;
  std::string value;
};

class Writer {
 public:
  explicit Writer(uint64_t seed) : random_(seed) {}

  size_t below(size_t limit) { return random_() % limit; }

  // Equal shapes give equal text between the values.
  std::string record(uint64_t shape, JsonValues& values) {
    layout_.seed(shape + 1);
    layout_.discard(2);
    spaced_ = layout_() % 3 == 0;
    values.assign(kKeys.size(), {});
    const auto wanted = [&](size_t place) {
      const Scalar one = scalar();
      values[place] = one.value;
      return one.json;
    };
    std::vector<std::string> members{member("ts", wanted(0)), member("tsx", scalar().json)};
    if (layout_() % 4 != 0) members.push_back(member(layout_() % 4 ? "n" : "\\u006e", wanted(1)));
    if (layout_() % 2 == 0) {
      members.push_back(member("req.host", wanted(2)));
    } else {
      const std::string headers = object({member("ua", "[" + wanted(3) + "]")});
      members.push_back(member(
          "req", object({member("host", wanted(2)), member("h", headers), member("n", "1")})));
    }
    if (layout_() % 2 == 0) members.push_back(member(kKeys[4], wanted(4)));
    if (layout_() % 2 == 0) members.push_back(member(kKeys[4] + "!", scalar().json));
    if (layout_() % 3 == 0)
      members.push_back(member("list", "[" + scalar().json + ",{\"ts\":[]}," + gap() + "{}]"));
    return object(std::move(members));
  }

  void damage(std::string& text) {
    static const std::vector<std::string> kPieces{
        "\"",   "\\",    "\n",      "\r",  "\t",   " ",         "{",
        "}",    "[",     "]",       ":",   ",",    "\xe9",      "\xc3",
        "\f",   "\x1a",  {'\0'},    "-",   ".",    "e",         "0",
        "x",    "\\x22", "\\ud83d", "\\u", "null", "\"ts\":7,", ",\"n\":[1,2]",
        "}\n{", "\\\""};
    const size_t at = below(text.size());
    const size_t newline = std::min(text.find('\n', at), text.size() - 1);
    const size_t token = std::min(text.find_first_of(",:}", at) + below(2), text.size());
    const std::string& piece = kPieces[below(kPieces.size())];
    switch (below(8)) {
      case 0:  // Torn.
        text.erase(at, newline - at);
        break;
      case 1:  // Glued.
        text.erase(newline, 1);
        break;
      case 2:
        text.erase(at, 1 + below(below(2) == 0 ? 2 : 200));
        break;
      case 3:
        text.replace(at, 1, piece);
        break;
      case 4:
        text.insert(token, 1, "\n\n \t"[below(4)]);
        break;
      case 5:
        text.insert(token, piece);
        break;
      default:
        text.insert(at, piece);
    }
  }

 private:
  Scalar scalar() {
    static const std::vector<Scalar> kWords{{"null", ""},       {"true", "true"},
                                            {"false", "false"}, {"-3e7", "-3e7"},
                                            {"0.125", "0.125"}, {"\"\"", ""}};
    static const std::vector<Scalar> kEscapes{
        {"\\\"", "\""}, {"\\\\", "\\"}, {"\\n", "\n"}, {"\\u00e9", "é"}, {"\\ud83d\\ude00", "😀"}};
    if (below(4) == 0) return kWords[below(kWords.size())];
    if (below(3) == 0) {
      const std::string number = std::to_string(random_() >> below(64));
      return {number, number};
    }
    Scalar text;
    for (size_t left = below(below(10) == 0 ? 150 : 12); left > 0; --left) {
      const std::string plain = below(20) == 0 ? "é" : std::string(1, "ab01 {}[]:,"[below(11)]);
      const Scalar part = below(40) == 0 ? kEscapes[below(kEscapes.size())] : Scalar{plain, plain};
      text.json += part.json;
      text.value += part.value;
    }
    return {'"' + text.json + '"', text.value};
  }

  std::string gap() { return spaced_ ? std::string(layout_() % 3, ' ') : ""; }

  std::string member(const std::string& key, const std::string& json) {
    return gap() + '"' + key + '"' + gap() + ':' + gap() + json + (layout_() % 8 == 0 ? gap() : "");
  }

  std::string object(std::vector<std::string> members) {
    std::ranges::shuffle(members, layout_);
    std::string text;
    for (const std::string& one : members) text += (text.empty() ? "{" : ",") + one;
    return text + "}";
  }

  std::mt19937_64 random_;
  std::minstd_rand layout_;
  bool spaced_ = false;
};

// The shape changes now and then, or on every line.
std::string make_log(Writer& writer, size_t lines, std::vector<JsonOutcome>& expected) {
  const size_t steadiness = writer.below(3) == 0 ? 1 : 100;
  const char* ending = writer.below(5) == 0 ? "\r\n" : "\n";
  std::string text;
  for (uint64_t shape = writer.below(1000); expected.size() < lines;) {
    if (writer.below(steadiness) == 0) shape = writer.below(1000);
    text += writer.record(shape, *expected.emplace_back(std::in_place)) + ending;
  }
  return text;
}

TEST_CASE("generated JSON lines give the values that they were written from") {
  JsonLines reader(kKeys);
  for (uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Writer writer(seed);
    std::vector<JsonOutcome> expected;
    std::string text = make_log(writer, 1 + writer.below(1200), expected);
    if (seed % 2 == 0) text.pop_back();
    CHECK(reader.read(text) == expected);
  }
}

TEST_CASE("damaged JSON lines read the same in a block, alone, and by a plain parser") {
  size_t accepted = 0;
  size_t rejected = 0;
  for (uint64_t seed = 0; seed < 4000; ++seed) {
    Writer writer(seed);
    std::vector<JsonOutcome> undamaged;
    const size_t lines = seed % 200 == 0 ? 900 : 8 + writer.below(12);
    std::string text = make_log(writer, lines, undamaged);
    for (size_t left = 1 + writer.below(lines / 2); left > 0 && !text.empty(); --left)
      writer.damage(text);

    std::string_view rest = text;
    for (const JsonOutcome& outcome : JsonLines(kKeys).read(text, "\"}\n\\0"[seed % 5])) {
      REQUIRE(!rest.empty());
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      ++(outcome ? accepted : rejected);
      if (outcome != PlainJson::read(line, kKeys) ||
          (seed % 10 == 0 && !line.empty() && outcome != JsonLines(kKeys).read(line).at(0)))
        FAIL("seed ", seed, outcome ? " accepted " : " rejected ", printable(line));
    }
    REQUIRE(rest.empty());
  }
  CHECK(accepted > 40'000);
  CHECK(rejected > 10'000);
}

}  // namespace
}  // namespace sketchdb::testing
