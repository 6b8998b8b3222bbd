// The text between the values of one record. Most records of a log differ from the one before only
// in their values, and comparing that text takes a third of the time of walking its grammar.
#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "sources/formats/json_scalars.h"

namespace sketchdb {

class JsonShape {
 public:
  // A string, number or word of a record, by the place of its token.
  struct Value {
    uint32_t token;
    int32_t place;  // Among the wanted values, or -1.
  };

  // Is larger than any record.
  JsonShape() = default;

  // From a valid record on one line: its tokens, as offsets in `text`, and all its values in order.
  JsonShape(const char* text, std::span<const uint32_t> tokens, std::span<const Value> values);

  // The number of its tokens.
  size_t size() const { return size_; }

  // If the record at `tokens`, which has size() of them, has this shape, takes its wanted values,
  // escapes and all, and returns its end. Otherwise null, with `values` spoiled.
  const char* match(const char* text, const uint32_t* tokens, std::string_view* values) const {
    const char* at = text + tokens[0];
    Block differences{};
    for (const Step* step = steps_.data();; ++step) {
      Block found;
      std::memcpy(&found, at, sizeof found);
      differences |= (found ^ step->bytes) & step->mask;
      if (step->token == 0) [[unlikely]] {
        if ((differences[0] | differences[1]) != 0) return nullptr;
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
      } else if (is_short_json_number({start, at})) {
        if (step->place >= 0) values[step->place] = {start, at};
      } else if (is_json_word({start, at}) || is_json_number({start, at})) {
        if (step->place >= 0) values[step->place] = {start, *start == 'n' ? start : at};
      } else {
        return nullptr;
      }
    }
  }

 private:
  using Block = uint64_t __attribute__((vector_size(16)));

  // Up to 16 bytes of fixed text, and then a value unless `token` is zero.
  struct Step {
    Block bytes{};
    Block mask{};
    size_t size = 0;
    size_t token = 0;
    ptrdiff_t place = -1;
  };

  size_t size_ = SIZE_MAX;
  std::vector<Step> steps_;
};

}  // namespace sketchdb
