// The text between the values of one record. Most records of a log differ from the one before only
// in their values, and comparing that text takes a third of the time of walking its grammar.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "sketches/bytes.h"

namespace sketchdb {

inline bool starts_json_number(char c) { return (c >= '0' && c <= '9') || c == '-'; }

class JsonShape {
 public:
  // A string, number or word of a record, by the place of its token.
  struct Value {
    uint32_t token;
    int32_t place;  // Among the wanted values, or -1.
  };

  // Matches nothing.
  JsonShape() = default;

  // From a valid record on one line: its tokens, as offsets in `text`, and all its values in order.
  JsonShape(const char* text, std::span<const uint32_t> tokens, std::span<const Value> values);

  // The number of its tokens.
  size_t size() const { return size_; }

  // If the record at `tokens` has this shape, takes its wanted values, escapes and all, and returns
  // its end. Otherwise null, with `values` spoiled. A mismatch stops it before the tokens end.
  const char* match(const char* text, const uint32_t* tokens, std::string_view* values) const {
    if (steps_.empty()) return nullptr;
    const char* at = text + tokens[0];
    for (const Step* step = steps_.data();; ++step) {
      if ((((load<uint64_t>(at) ^ step->bytes[0]) & step->mask[0]) |
           ((load<uint64_t>(at + 8) ^ step->bytes[1]) & step->mask[1])) != 0)
        return nullptr;
      if (step->token == 0) [[unlikely]] {
        at += step->size;
        if (step == &steps_.back()) return at;
        continue;
      }
      const char* start = text + tokens[step->token];
      at = text + tokens[step->token + 1];
      if (*start == '"') {
        if (step->place < 0) continue;
        if (at[-1] != '"') return nullptr;
        values[step->place] = {start + 1, at - 1};
      } else if (starts_json_number(*start) || is_json_word({start, at})) {
        if (step->place < 0) continue;
        if (static_cast<uint8_t>(at[-1]) <= ' ') return nullptr;
        values[step->place] = {start, *start == 'n' ? start : at};
      } else {
        return nullptr;
      }
    }
  }

 private:
  // Up to 16 bytes of fixed text, and then a value unless `token` is zero.
  struct Step {
    std::array<uint64_t, 2> bytes{};
    std::array<uint64_t, 2> mask{};
    size_t size = 0;
    uint32_t token = 0;
    int32_t place = -1;
  };

  static bool is_json_word(std::string_view word) {
    return word == "null" || word == "false" || word == "true";
  }

  size_t size_ = 0;
  std::vector<Step> steps_;
};

}  // namespace sketchdb
