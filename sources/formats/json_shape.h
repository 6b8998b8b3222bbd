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

  // Whether the record at `tokens` has this shape. A mismatch stops it before it passes their end.
  bool matches(const char* text, const uint32_t* tokens) const {
    for (const Piece& piece : pieces_) {
      const char* at = text + tokens[piece.token] + piece.offset;
      if ((((load<uint64_t>(at) ^ piece.bytes[0]) & piece.mask[0]) |
           ((load<uint64_t>(at + 8) ^ piece.bytes[1]) & piece.mask[1])) != 0)
        return false;
    }
    return size_ > 0;
  }

  // Takes the wanted values of a record that matches and has no escapes. False if it has a value
  // that needs a closer look.
  bool pick(const char* text, const uint32_t* tokens, std::string_view* values) const {
    for (const uint32_t token : unwanted_) {
      const char* start = text + tokens[token];
      if (*start != '"' && !starts_json_number(*start) &&
          !is_json_word({start, text + tokens[token + 1]}))
        return false;
    }
    for (const Value& value : wanted_) {
      const char* start = text + tokens[value.token];
      const char* end = text + tokens[value.token + 1];
      if (static_cast<uint8_t>(end[-1]) <= ' ') return false;
      if (*start == '"') {
        values[value.place] = {start + 1, end - 1};
      } else if (starts_json_number(*start) || is_json_word({start, end})) {
        values[value.place] = {start, *start == 'n' ? start : end};
      } else {
        return false;
      }
    }
    return true;
  }

 private:
  // Up to 16 bytes that stand at a fixed distance from a token.
  struct Piece {
    uint32_t token;
    uint32_t offset;
    std::array<uint64_t, 2> bytes;
    std::array<uint64_t, 2> mask;
  };

  static bool is_json_word(std::string_view word) {
    return word == "null" || word == "false" || word == "true";
  }

  size_t size_ = 0;
  std::vector<Piece> pieces_;
  std::vector<uint32_t> unwanted_;
  std::vector<Value> wanted_;
};

}  // namespace sketchdb
